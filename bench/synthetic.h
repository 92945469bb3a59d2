// Seeded, synthetic data for the benchmarks. Nothing here was measured, and nothing is sent to it.

#pragma once

#include <cstdint>
#include <iostream>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "store/files/input_files.h"

namespace uptier::bench {

class Synthetic {
 public:
  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  uint64_t Below(uint64_t limit) { return random_() % limit; }
  Location Somewhere() { return {Between(-50, 60), Between(-180, 180)}; }

  Inventory Fleet(int64_t size) {
    std::vector<Pop> fleet(size);
    for (int64_t i = 0; i < size; ++i)
      fleet[i] = {.name = absl::StrCat("p", i), .location = Somewhere()};
    return Inventory(std::move(fleet));
  }

  // Returns a plausible round trip. Real paths are longer than the great circle.
  float RoundTripMs(const Location& a, const Location& b) {
    return static_cast<float>(1 + a.KmTo(b) / kKmPerRoundTripMs * Between(1.2, 2));
  }

  // Returns an address in a prefix that is drawn evenly from `prefixes`, which must be IPv4.
  IpAddress Inside(std::span<const IpPrefix> prefixes) {
    const IpPrefix& prefix = prefixes[Below(prefixes.size())];
    return IpAddress(prefix.first().bits() + Below(uint64_t{1} << (32 - prefix.length())));
  }

 private:
  std::mt19937_64 random_{1};
};

// Returns the IPv4 prefixes of a range file, or of a folder of them.
inline absl::StatusOr<std::vector<IpPrefix>> LoadIpv4Prefixes(const std::string& path) {
  Warnings ignored;
  ASSIGN_OR_RETURN(const RangeTable table, LoadRanges({.ranges = {path}}, ignored));
  std::vector<IpPrefix> prefixes;
  for (const Range& range : table.ranges()) {
    if (range.prefix.first().is_v4()) prefixes.push_back(range.prefix);
  }
  return prefixes;
}

inline int ExitStatus(const absl::Status& status) {
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

}  // namespace uptier::bench
