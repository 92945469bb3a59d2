// What a customer is told of why its upper tiers moved.

#pragma once

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "base/status.h"

namespace uptier::api {

// Returns a move's reason as a customer may see it. A cause that could name the operator's machines
// or another customer is replaced.
inline std::string ForCustomer(const std::string& reason) {
  for (const string_view harmless :
       {"round of probes", "new ranges", "new DNS", "hint ", "hints file", "origin",
        "tiered_caching ", "smart_topology ", "regional_tier "}) {
    if (absl::StartsWith(reason, harmless)) return reason;
  }
  return "a change in the fleet" + reason.substr(std::min(reason.size(), reason.rfind("; ")));
}

}  // namespace uptier::api
