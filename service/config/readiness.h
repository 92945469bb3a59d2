// The checks by which `uptier check` finds weaknesses in a setup that is valid.

#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "service/config/setup.h"

namespace uptier {

// The named origins and nodes in the operator's files, plus those that only the state database has:
// origins from the API or from the main service, and enrolled nodes.
struct FleetContents {
  std::vector<Registration> origins;
  Nodes nodes;

  // Returns the contents for `setup`. It only reads the database, so it may run beside the service.
  static absl::StatusOr<FleetContents> Of(const Setup& setup);
};

// Warns of PoPs that have too few witnesses to be found down, standbys that will not be switched
// to, and DNS records that are slow to change. It queries the records' name servers.
void CheckFailover(const Setup& setup, const FleetContents& contents, Warnings& warnings);

// Returns a line for each thing that would fail, or go stale, if the contour `name` lost its links
// to the outside.
absl::StatusOr<std::vector<std::string>> OutsideDependencies(const Setup& setup,
                                                             const FleetContents& contents,
                                                             string_view name);

}  // namespace uptier
