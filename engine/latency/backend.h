// Finds the *backend*, the server behind a front end, from the time that uncached requests take.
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
  PopId best = kNoPop;   // The PoP with the least time to the first byte.
  PopId rival = kNoPop;  // The distant PoP of kSeveralPlaces.

  bool placed() const { return verdict == BackendVerdict::kOnePlace; }
};

class Measurements;

// Returns whether `timings` point to one backend. They hold times to the first byte in place of
// round trips.
BackendResult LocateBackend(std::span<const ProbeSummary> timings,
                            const Measurements& measurements);

// Returns the PoPs of tier 1 and 2, fastest first. They are ranked by `least_ms`, since the
// server's processing only ever adds to a time.
std::vector<Candidate> RankByFirstByte(std::span<const ProbeSummary> timings,
                                       const Inventory& pops);

}  // namespace uptier
