// Decides whether an address answers from more than one place.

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
  kUnknown,  // Fewer than two located, trusted PoPs got an answer.
  kNo,       // One place fits every round trip. More PoPs might still show a second.
  kYes,
};

// "unknown", "no" or "yes".
string_view Name(Anycast verdict);

struct AnycastResult {
  Anycast verdict = Anycast::kUnknown;
  uint16_t vantage_points = 0;  // The PoPs that gave evidence.
  uint16_t instances = 0;       // At least this many places answered. 0 if the verdict is unknown.
  std::optional<Conflict> proof;
};

// A place that answered lies within `radius_km` of this PoP, and no other site does.
struct AnycastInstance {
  PopId pop;
  double radius_km;
};

// As many as AnycastResult::sites counts, the best known first. `result` has a proof.
std::vector<AnycastInstance> LocateInstances(std::span<const ProbeSummary> summaries,
                                             const AnycastResult& result, const Inventory& pops,
                                             const Vetting& vetting, const Policy& policy);

AnycastResult CheckAnycast(std::span<const ProbeSummary> summaries, const Inventory& pops,
                           const Vetting& vetting, const Policy& policy);

}  // namespace uptier
