// A running cache, as the agent controls it.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "edge/agent/config.h"
#include "edge/render/view.h"

namespace uptier::edge {

class Cache {
 public:
  virtual ~Cache() = default;

  // Also the name, in the state folder, of the link that the operator's configuration includes.
  virtual std::string name() const = 0;

  virtual Rendering Render(const View& view, Warnings& warnings) const = 0;

  // Validates the files in `folder` by themselves, before anything includes them.
  virtual absl::Status CheckAlone(const Path& folder) = 0;

  // Validates the operator's whole configuration, and has the cache load it. Unavailable if the
  // files are not at fault: the cache is not running, or does not include them.
  virtual absl::Status Reload() = 0;

  // The version of the rendering that it runs, or "" if it runs none.
  virtual std::string RunningVersion() = 0;

  // As of the last reload.
  virtual ConfigWarnings FindConfigWarnings() { return {}; }
};

// Validating and loading thousands of sites takes seconds, and far longer on a busy machine.
inline constexpr absl::Duration kCommandTimeout = absl::Minutes(5);

std::unique_ptr<Cache> MakeNginx(const AgentConfig& config);
std::unique_ptr<Cache> MakeVarnish(const AgentConfig& config);

}  // namespace uptier::edge
