#include "service/api/hint_reasons.h"

#include <set>
#include <string>

#include "engine/plan/pool.h"

namespace uptier::api {
namespace {

void AddHint(const std::string& origin, string_view region, bool in_force, v1::Reasons& reasons) {
  v1::Reasons::Hint& hint = *reasons.add_hints();
  hint.set_origin(origin);
  hint.set_region(std::string(region));
  hint.set_in_force(in_force);
}

// Adds the hints on the addresses that take the origin's traffic. They count only if the origin has
// no region of its own, which is so while `reasons` has no region source.
void AddAddressHints(const NamedOrigin& origin, const Decision& decision, const Plan& plan,
                     v1::Reasons& reasons) {
  const bool count = reasons.region_source().empty();
  const bool in_force = count && (decision.basis == Basis::kHint || decision.basis == Basis::kPool);
  std::set<IpAddress> added;  // An address may be a member on several ports.
  for (const Placement& placement :
       Placements(origin, origin.GroupFor(plan.contour_name()), plan.measurements(),
                  plan.overrides().hints, plan.choices())) {
    if (placement.declared == kNoRegion || !added.insert(placement.server.address).second) continue;
    AddHint(placement.server.address.ToString(), plan.catalogue().NameOf(placement.declared),
            in_force, reasons);
    if (count && placement.evidence == decision.evidence && placement.declared == decision.region)
      reasons.set_region_source("address-hint");
  }
}

}  // namespace

v1::Reasons ReasonsOf(const Decision& decision, const Plan& plan) {
  v1::Reasons reasons;
  reasons.set_spread_by_choice(decision.spread_by_choice);
  const NamedOrigin* named = plan.overrides().origins.Find(decision.origin);
  // A hostname's hint and bucket region describe its main servers alone.
  const auto is_decided_region = [&](string_view region) {
    return (named == nullptr || named->GroupFor(plan.contour_name()).is_main()) &&
           decision.region != kNoRegion && plan.catalogue().Find(region) == decision.region;
  };

  const string_view own = plan.overrides().hints.Find(decision.origin);
  if (is_decided_region(own)) {
    reasons.set_region_source("hint");
  } else if (named != nullptr && is_decided_region(named->registration.BucketRegion())) {
    reasons.set_region_source("bucket");
  }
  if (!own.empty()) {
    AddHint(decision.origin.name(), own, is_decided_region(own) && decision.basis == Basis::kHint,
            reasons);
  }
  if (named != nullptr) AddAddressHints(*named, decision, plan, reasons);
  if (reasons.region_source().empty() && decision.region != kNoRegion)
    reasons.set_region_source("range");
  return reasons;
}

}  // namespace uptier::api
