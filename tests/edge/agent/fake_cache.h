// A cache in memory, so that hours can pass in a test. tests/e2e has the real caches.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "edge/agent/cache.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {

class FakeCache final : public Cache {
 public:
  std::string name() const override { return "nginx"; }

  bool HasModule() override { return has_module; }

  Rendering Render(const View& view, Warnings& /*warnings*/) const override {
    Rendering rendering = RenderNginx(view, {});
    rendered_ = rendering.version;
    return rendering;
  }

  absl::Status CheckAlone(const Path& /*folder*/) override { return alone; }

  absl::Status CheckWhole() override { return whole; }

  absl::Status Reload() override {
    ++reloads;
    if (whole.ok() && !ignores_reloads) running = rendered_;
    return whole;
  }

  std::string RunningVersion() override { return running; }

  absl::StatusOr<ConfigWarnings> FindConfigWarnings(const View& /*view*/) override {
    return warnings;
  }
  std::string FindFault() override { return fault; }

  ConfigWarnings warnings;
  std::string fault;
  absl::Status alone;  // What CheckAlone returns.
  absl::Status whole;  // What Reload returns.
  bool has_module = false;
  bool ignores_reloads = false;
  std::string running;
  int reloads = 0;

 private:
  mutable std::string rendered_;
};

// Returns a list for an Installer, which takes ownership of `cache`.
inline std::vector<std::unique_ptr<Cache>> OnlyCache(FakeCache* cache) {
  std::vector<std::unique_ptr<Cache>> caches;
  caches.emplace_back(cache);
  return caches;
}

}  // namespace uptier::edge
