// The counters that the service keeps of traffic, and how a node's report becomes them.

#pragma once

#include <array>
#include <cstdint>

#include "absl/time/time.h"
#include "base/status.h"
#include "stored.pb.h"

namespace uptier {

class Plan;
struct Node;
namespace v1 {
class ReportTrafficRequest;
class TrafficFigures;
}  // namespace v1

// The upper ends of a histogram's ranges, in ms. One more range has all that took longer.
inline constexpr std::array<int, 12> kFirstByteBoundsMs = {1,   2,   5,   10,   20,   50,
                                                           100, 200, 500, 1000, 2000, 5000};
inline constexpr std::array<const char*, 9> kSkipReasons = {
    "write",         "websocket",   "bypass_path", "rewritten", "pass",
    "node_bypassed", "unavailable", "sampled",     "other"};

// The places in a cell's `counters`. The numbers are stored, so new ones go at the end.
// v1::TrafficFigures says what each means.
enum class TrafficCounter : uint8_t {
  kRequests = 0,
  kEdgeHits = 1,
  kClientBytes = 2,
  kTierHits = 3,
  kEdgeMisses = 4,
  kUnknownOutcomes = 5,
  kBytesBetweenPops = 6,
  // A timing is the total in ms, and then a counter for each range of the histogram.
  kMissTiming = 7,
  kOriginFetches = 21,
  kOriginBytes = 22,
  kOriginTiming = 23,
  kErrors = 37,
  kFailedFetches = 38,
  kFallbacks = 39,
  kSkipped = 40,  // A counter for each of kSkipReasons.
  kHubRequests = 49,
  kHubHits = 50,
};

// Reads and raises a counter, or the one that is `offset` places after it. Sums never wrap around.
uint64_t CountOf(const stored::TrafficCell& cell, TrafficCounter counter, size_t offset = 0);
void AddCount(stored::TrafficCell& cell, TrafficCounter counter, uint64_t amount,
              size_t offset = 0);

// Adds the counters of `cell` to those of `sum`, and touches no other field.
void AddCounters(const stored::TrafficCell& cell, stored::TrafficCell& sum);

struct CheckedBatch {
  stored::TrafficBatch batch;
  uint32_t dropped_rows = 0;  // Those with impossible counts.
};

// Returns a node's report with one cell for each registered hostname, and one for all other names.
CheckedBatch CheckBatch(const v1::ReportTrafficRequest& report, const Node& node, const Plan& plan,
                        absl::Time now);

// Returns the figures of `cell`. `all_pops` says that it has the counts of every PoP, without which
// there is no origin offload.
v1::TrafficFigures FiguresOf(const stored::TrafficCell& cell, bool all_pops);

}  // namespace uptier
