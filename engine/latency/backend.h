// Finds the *backend*, the server behind a front end, from the time that uncached requests take.
//
// A front end answers the handshake nearby, but the request must still travel on. The question is
// what it would cost each edge to go through the fastest PoP, against fetching directly. Going
// through adds the round trip between the two, and saves the edge's *extra wait*: how much longer
// than the fastest PoP it waits. With one backend, the extra wait is that round trip or more, since
// handshakes repeat it. With backends everywhere, it is near zero, and the edge *ties*.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/latency/ranking.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

enum class BackendVerdict : uint8_t {
  kUntimed,
  kTooFew,         // Too few PoPs, or none far from the best.
  kSeveralPlaces,  // Distant PoPs do about as well: more backends, or a front end that caches.
  kNoise,          // The times do not follow the distances surely enough.
  kOnePlace,
};

// How surely timings place a backend. It is moderate if repeated timings rule out noise, and high
// if their fit to the distances does so by itself.
enum class Confidence : uint8_t { kLow, kModerate, kHigh };

// Returns "low", "moderate" or "high".
string_view Name(Confidence confidence);

struct BackendResult {
  BackendVerdict verdict = BackendVerdict::kUntimed;
  Confidence confidence = Confidence::kLow;  // kLow unless the verdict is kOnePlace.
  PopId best = kNoPop;                       // The PoP with the least time to the first byte.
  // The distant PoP that would lose most by going through `best`. With kOnePlace, it is set only if
  // that PoP ties.
  PopId rival = kNoPop;
  // The median, over the distant PoPs, of the extra wait divided by the round trip to `best`.
  float wait_per_round_trip = 0;
  float correlation = 0;  // Between all the PoPs' extra waits and their round trips to `best`.

  bool placed() const { return verdict == BackendVerdict::kOnePlace; }
};

class Measurements;

// Returns whether `timings` point to one backend.
BackendResult LocateBackend(const Timings& timings, const Measurements& measurements);

// Returns the PoPs of tier 1 and 2, fastest first. They are ranked by `least_ms`, since the
// server's processing only ever adds to a time.
std::vector<Candidate> RankByFirstByte(std::span<const ProbeSummary> timings,
                                       const Inventory& pops);

}  // namespace uptier
