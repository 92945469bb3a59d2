// The interface through which the agent controls a running cache.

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

  // Returns "nginx", "varnish" or "trafficserver". The link in the state folder that leads to the
  // cache's files has this name too.
  virtual std::string name() const = 0;

  // Returns whether the cache has uptier's module, or will once it is reloaded. It is asked every
  // few seconds.
  virtual bool HasModule() = 0;

  virtual Rendering Render(const View& view, Warnings& warnings) const = 0;

  // Validates the files in `folder` by themselves, before anything includes them.
  virtual absl::Status CheckAlone(const Path& folder) = 0;

  // Validates the operator's whole configuration, as Reload does, and changes nothing.
  virtual absl::Status CheckWhole() = 0;

  // Validates the operator's whole configuration, and has the cache load it. Returns Unavailable if
  // the files are not at fault: the cache is not running, or does not include them.
  virtual absl::Status Reload() = 0;

  // Returns the version of the rendering that the cache runs, or "" if it runs none.
  virtual std::string RunningVersion() = 0;

  // Returns the warnings about the operator's configuration as it is now, or an error if the cache
  // refuses that.
  virtual absl::StatusOr<ConfigWarnings> FindConfigWarnings(const View& view) = 0;

  // Gives the running cache any setting that uptier needs and no file can hold. It is called every
  // few seconds.
  virtual void AdjustSettings() {}

  // Returns why the cache cannot serve its peers, where their own checks would not see it, or "".
  virtual std::string FindFault() = 0;
};

// How long a cache's command may take. Validating and loading thousands of sites takes seconds, and
// far longer on a busy machine.
inline constexpr absl::Duration kCommandTimeout = absl::Minutes(5);

std::unique_ptr<Cache> MakeNginx(const AgentConfig& config);
std::unique_ptr<Cache> MakeVarnish(const AgentConfig& config);
std::unique_ptr<Cache> MakeTrafficServer(const AgentConfig& config);

}  // namespace uptier::edge
