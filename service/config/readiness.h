// What `uptier check` finds amiss in a setup that is valid.

#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "service/config/setup.h"

namespace uptier {

// What the files give, with what the state folder adds to that: origins from the API or from the
// main service, and enrolled nodes.
struct FleetContents {
  std::vector<Registration> origins;
  Nodes nodes;

  // Only reads, and may run beside the service.
  static absl::StatusOr<FleetContents> Of(const Setup& setup);
};

// Warns of PoPs that too few witnesses could judge, standbys that will not be switched to, and DNS
// records that are slow to change. It asks the records' name servers.
void CheckFailover(const Setup& setup, const FleetContents& contents, Warnings& warnings);

// A line for each thing that would fail, or go stale, if the border of the contour `name` were cut.
absl::StatusOr<std::vector<std::string>> OutsideDependencies(const Setup& setup,
                                                             const FleetContents& contents,
                                                             string_view name);

}  // namespace uptier
