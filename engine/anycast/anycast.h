// The anycast check, which decides whether an address answers from more than one place.
//
// Each such place is an *instance*. A *vantage point* is a PoP whose round trip counts as evidence:
// it has a location, is not suspect, and got an answer. light.h has the argument.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/anycast/light.h"
#include "engine/anycast/vetting.h"
#include "engine/policy.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

enum class Anycast : uint8_t {
  kUnknown,  // There are fewer than two vantage points.
  kNo,       // One place fits every round trip. More PoPs might still show a second.
  kYes,
};

// Returns "unknown", "no" or "yes".
string_view Name(Anycast verdict);

struct AnycastResult {
  Anycast verdict = Anycast::kUnknown;
  uint16_t vantage_points = 0;
  // A lower bound on the number of instances, or 0 if the verdict is kUnknown.
  uint16_t instances = 0;
  std::optional<Conflict> proof;  // Set if the verdict is kYes.
};

// One place that answers. It lies within `radius_km` of `pop`, and no other instance that is listed
// with it does.
struct AnycastInstance {
  PopId pop;
  double radius_km;
};

// Returns as many instances as `result` counts, the most closely located first. `result` must be
// what CheckAnycast returned for the same arguments, and must have a proof.
std::vector<AnycastInstance> LocateInstances(std::span<const ProbeSummary> summaries,
                                             const AnycastResult& result, const Inventory& pops,
                                             const Vetting& vetting, const Policy& policy);

// Returns the verdict on one address, given the PoPs' `summaries` of it.
AnycastResult CheckAnycast(std::span<const ProbeSummary> summaries, const Inventory& pops,
                           const Vetting& vetting, const Policy& policy);

}  // namespace uptier
