// Reads Traffic Server's strategies.yaml.

#pragma once

#include <string>
#include <vector>

#include "store/trafficserver/config_lines.h"
#include "store/trafficserver/next_hops.h"

namespace uptier {

struct Strategy {
  std::string name;
  std::string where;
  // An error, with its line, if the strategy is malformed or cannot be expressed. That matters only
  // if a hostname uses the strategy.
  absl::StatusOr<NextHops> hops;
};

// Follows `#include` lines, anchors and merge keys. A file of comments has no strategies.
absl::StatusOr<std::vector<Strategy>> ReadStrategies(TextStream& stream, const ConfigFiles& files);

// Reads a folder's .yaml files as one document, as Traffic Server does.
absl::StatusOr<std::vector<Strategy>> ReadStrategiesFolder(const Path& folder,
                                                           const ConfigFiles& files);

// Returns whether `line` begins the list of strategies, or includes a file that might.
bool LooksLikeStrategies(string_view line);

}  // namespace uptier
