// Reads what Traffic Server's remap.config says about each hostname's next hops.

#pragma once

#include <string>
#include <vector>

#include "store/trafficserver/config_lines.h"
#include "store/trafficserver/parent_config.h"

namespace uptier {

// A rule whose requests may be misses. Redirects, reverse mappings, WebSockets and the rule of
// uptier's plugin are not kept.
struct RemapRule {
  std::string where;
  // In lower case. It is "" in a rule for every host, and in a regex_map.
  std::string hostname;
  bool regex = false;
  Destination target;
  std::string strategy;        // Or "" if parent.config applies.
  bool parent_select = false;  // The plugin of that name chooses its next hops.
};

absl::StatusOr<std::vector<RemapRule>> ReadRemapConfig(TextStream& stream,
                                                       const ConfigFiles& files);

}  // namespace uptier
