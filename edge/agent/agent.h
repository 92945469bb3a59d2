// `uptier agent`.

#pragma once

#include <string>

#include "base/warnings.h"
#include "edge/agent/config.h"

namespace uptier::edge {

// Runs until SIGTERM or SIGINT, and leaves the cache as it is then. SIGHUP reads the file again.
absl::Status RunAgent(const std::string& config_file);

}  // namespace uptier::edge
