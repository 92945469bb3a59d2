// The requests that a fleet really had, in place of a made-up workload.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "bench/replay/recording.h"
#include "model/named_origin.h"

namespace uptier::replay {

struct DemandRow {
  PopId edge = kNoPop;
  IpAddress origin;
  uint32_t requests = 1;
  uint64_t object = 0;  // A hash of the hostname and the URL, or 0 if the file has no URLs.
  std::optional<absl::Time> time;
};

// Reads a CSV file of pop and origin, and optionally requests, url and time. An origin is an
// address, or a hostname in `named`. Returns the rows of each round, in the file's order.
absl::StatusOr<std::vector<std::vector<DemandRow>>> ReadRecordedDemand(
    const std::string& path, const Inventory& pops, const Registry& named,
    const std::vector<Round>& rounds, Warnings& warnings);

}  // namespace uptier::replay
