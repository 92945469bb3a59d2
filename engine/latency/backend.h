// Finds the server behind a front end, from the time that uncached requests take.
//
// A front end answers the handshake nearby, but the request must still travel on. If there is one
// backend, each PoP waits about as much longer than the best PoP as it is distant from it.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/latency/ranking.h"

namespace uptier {

enum class BackendVerdict : uint8_t {
  kUntimed,
  kTooFew,         // Too few PoPs, or none far from the best.
  kSeveralPlaces,  // A distant PoP does as well: a second backend, or a front end that caches.
  kNoise,          // The times do not follow the distances.
  kOnePlace,
};

struct BackendResult {
  BackendVerdict verdict = BackendVerdict::kUntimed;
  PopId best = kNoPop;
  PopId rival = kNoPop;  // The distant PoP of kSeveralPlaces.

  bool placed() const { return verdict == BackendVerdict::kOnePlace; }
};

class Measurements;

// `timings` hold times to the first byte in place of round trips.
BackendResult LocateBackend(std::span<const ProbeSummary> timings,
                            const Measurements& measurements);

// The PoPs of tier 1 and 2 by their least time, since a server's thinking only ever adds to it.
std::vector<Candidate> RankByFirstByte(std::span<const ProbeSummary> timings,
                                       const Inventory& pops);

}  // namespace uptier
