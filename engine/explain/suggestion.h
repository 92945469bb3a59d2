// Suggests a region hint, where there is evidence for one.

#pragma once

#include <cstdint>
#include <span>

#include "engine/plan/plan.h"

namespace uptier {

enum class SuggestionEvidence : uint8_t {
  kNone,
  kListed,    // A range file lists the address there.
  kTimings,   // It hides its backend, and the zone's timings point there.
  kSiblings,  // It hides its backend, and the zone's unicast cloud origins are all there.
};

struct Suggestion {
  RegionId region = kNoRegion;
  SuggestionEvidence evidence = SuggestionEvidence::kNone;
};

// Hints are never evidence, or a guess would confirm itself. It must not outlive the survey.
class Suggester {
 public:
  // `addresses` are all of one zone's.
  Suggester(const Measurements& measurements, std::span<const IpAddress> addresses);

  Suggestion For(IpAddress address, const Zone& zone) const;

 private:
  const Measurements& measurements_;
  RegionId siblings_region_ = kNoRegion;
};

}  // namespace uptier
