// Turns the timings of real fetches into first-byte timings that can be compared between PoPs.
//
// URLs differ in their work, so a fetch is compared only with other PoPs' fetches of the same URL.
// Each time is taken to be the PoP's part plus the URL's part, and medians tell the two apart.

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "absl/time/time.h"
#include "model/inventory.h"

namespace uptier {

// The recent fetches from one address, for one zone. Not thread-safe.
class MissTimings {
 public:
  static constexpr size_t kMostUrls = 256;
  static constexpr absl::Duration kLongestHeld = absl::Hours(1);

  // `url` is a hash. When there is no room, it replaces the URL that fewest PoPs have fetched.
  void Add(PopId pop, uint64_t url, float ms, absl::Time now);

  // Returns what the quickest URL would take from each PoP that shared URLs link to the others, and
  // forgets those fetches. Returns none, and keeps them, unless there are `least_pops`, and
  // `needed` is among them or is kNoPop.
  std::map<PopId, float> Take(size_t least_pops, PopId needed, absl::Time now);

  bool empty() const { return urls_.empty(); }

 private:
  struct Url {
    absl::Time first_fetched;
    std::map<PopId, float> least_ms;
  };

  // Returns the URLs that are linked, by the PoPs that they share, to the most widely fetched one.
  std::vector<uint64_t> Linked() const;

  std::map<uint64_t, Url> urls_;
};

}  // namespace uptier
