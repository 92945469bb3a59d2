// Suggests a region hint, where there is evidence for one.

#pragma once

#include <cstdint>
#include <span>

#include "engine/plan/plan.h"

namespace uptier {

enum class SuggestionEvidence : uint8_t {
  kNone,
  kListed,    // A range file lists the address in the region.
  kTimings,   // The address hides its backend, and the zone's timings point to the region.
  kSiblings,  // The address hides its backend, and the zone's other cloud origins are all there.
};

struct Suggestion {
  RegionId region = kNoRegion;
  SuggestionEvidence evidence = SuggestionEvidence::kNone;
};

// Suggests regions for one zone's addresses. Hints are never evidence, or a guess would confirm
// itself. Must not outlive the measurements.
class Suggester {
 public:
  // `addresses` are all the addresses of the zone.
  Suggester(const Measurements& measurements, std::span<const IpAddress> addresses);

  // Returns the suggestion for `address`, whose region is kNoRegion if there is no evidence.
  Suggestion For(IpAddress address, const Zone& zone) const;

 private:
  const Measurements& measurements_;
  RegionId siblings_region_ = kNoRegion;
};

}  // namespace uptier
