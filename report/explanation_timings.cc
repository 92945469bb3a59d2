// What an explanation says about first-byte timings.

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "report/explanation_sections.h"
#include "report/phrases.h"

namespace uptier {
namespace {

std::string WhyPlaced(const Timings& timings, const BackendResult& backend, const Inventory& pops) {
  return absl::StrFormat(
      "%s timed its first byte, and the wait grows with the distance from %s. The median distant "
      "PoP waits longer by %.1f times its round trip to %s, so going through %s costs it %s.",
      Count(timings.summaries.size(), "PoP"), pops.NameOf(backend.best),
      backend.wait_per_round_trip, pops.NameOf(backend.best), pops.NameOf(backend.best),
      backend.wait_per_round_trip >= 1 ? "nothing" : "little");
}

std::string HowConfident(const Timings& timings, const BackendResult& backend) {
  // Three standard deviations come about by chance about once in a thousand times.
  const bool repeated = timings.repeatability >= 3;
  return absl::StrFormat(
      "Confidence in this placement is %s: the waits correlate with distance at %.2f, %s.",
      Name(backend.confidence), backend.correlation,
      repeated ? "and repeated timings agree" : "but repeated timings have not confirmed them");
}

std::string WhyNotPlaced(const BackendResult& backend, const Inventory& pops) {
  if (backend.verdict == BackendVerdict::kTooFew)
    return "Too few PoPs, or none far enough apart, have timed its first byte.";
  if (backend.verdict == BackendVerdict::kNoise)
    return "Its times to the first byte do not follow the distances closely enough to rule out "
           "noise, so they point to no one place.";
  return absl::StrCat(
      "Its first byte comes about as soon at ", pops.NameOf(backend.rival), " as at ",
      pops.NameOf(backend.best),
      ", far away. It has servers in several places, or its front end caches the probe.");
}

}  // namespace

Paragraphs TimingReasons(const Explanation& why, const Inventory& pops) {
  if (why.timings == nullptr) return {};
  const BackendResult& backend = why.backend;
  Paragraphs reasons;
  if (!backend.placed()) {
    reasons.push_back(WhyNotPlaced(backend, pops));
  } else {
    reasons = {WhyPlaced(*why.timings, backend, pops), HowConfident(*why.timings, backend)};
    if (backend.rival != kNoPop) {
      reasons.push_back(
          absl::StrCat(pops.NameOf(backend.rival),
                       " is far away and nearly as fast, but no PoP near it bears that out."));
    }
  }
  if (why.decision.basis == Basis::kBackendProbe && !backend.placed()) {
    reasons.emplace_back(
        "Confidence in this placement is low. It comes from earlier timings, and is kept for now "
        "since a move empties a cache.");
  } else if (why.decision.basis == Basis::kSpread && backend.placed() && !why.placed_by_timings) {
    reasons.emplace_back("It stays spread for now, under the limits on how often origins move.");
  }
  return reasons;
}

}  // namespace uptier
