// Reads the roll-ups of traffic, and sums them.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/inventory.h"
#include "model/origin_id.h"
#include "store/traffic.h"

namespace uptier {

class Plan;
namespace v1 {
class GetTrafficResponse;
}  // namespace v1

// A key in the meta table, which is set if the stored traffic was made up.
inline constexpr string_view kSyntheticTrafficKey = "synthetic_traffic";

struct TrafficQuery {
  TrafficScope scope;
  std::string pop;  // Empty for all.
  absl::Time since;
  absl::Time now;
};

// Fills in `response`, but for its plan changes. The caller must be allowed to see the scope.
absl::Status SummarizeTraffic(Database& db, const TrafficQuery& query, const Plan& plan,
                              v1::GetTrafficResponse& response);

}  // namespace uptier
