// The rules for named origins. Each comes down to the rules for an address, in plan.cc.

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/ip.h"
#include "base/status.h"
#include "base/text.h"
#include "engine/latency/ranking.h"
#include "engine/plan/decision.h"
#include "engine/plan/eligibility.h"
#include "engine/plan/overrides.h"
#include "engine/plan/picker.h"
#include "engine/plan/plan.h"
#include "engine/plan/pool.h"
#include "ipranges/catalogue.h"
#include "model/cutover.h"
#include "model/inventory.h"
#include "model/named_origin.h"

namespace uptier {
namespace {

// Returns whether addresses that hide their backend outweigh those that are placed. An address that
// is merely unknown counts for neither side.
bool MostlyHidden(std::span<const Placement> placements) {
  double balance = 0;
  for (const Placement& placement : placements) {
    if (placement.placed()) {
      balance -= placement.server.weight;
    } else if (placement.facts.hides_its_backend()) {
      balance += placement.server.weight;
    }
  }
  return balance > 0;
}

// Returns the placement that represents the origin: the heaviest of the best placed, or if the
// origin is mostly hidden, the heaviest that hides its backend.
const Placement& Representative(std::span<const Placement> placements) {
  static const Placement kUnresolved = {.evidence = AnyAddress()};
  if (placements.empty()) return kUnresolved;
  const bool hidden = MostlyHidden(placements);
  return *std::ranges::max_element(placements, {}, [&](const Placement& placement) {
    if (hidden) return std::pair(!placement.placed(), placement.facts.hides_its_backend());
    return std::pair(placement.placed(), placement.declared != kNoRegion || placement.nearest);
  });
}

}  // namespace

bool Plan::MembersAgree(std::span<const Placement> placements,
                        const Eligibility& eligibility) const {
  if (placements.size() == 1) return true;
  std::set<PopId> primaries;
  for (const Placement& placement : placements) {
    if (!placement.placed()) continue;
    TierPicker picker(*measurements_, eligibility);
    OfferByRules(placement.facts, placement.declared, picker);
    primaries.insert(picker.primary());
  }
  return primaries.size() <= 1;
}

Decision Plan::DecideNamed(std::span<const PopId> out, const NamedOrigin& origin) const {
  const OriginId id = origin.id();
  const ServerGroup group = origin.GroupFor(contour_name());
  if (group.contour.empty() && deployment().sealed_contours.contains(contour_name())) {
    return {.origin = id, .basis = Basis::kRefused, .evidence = AnyAddress()};
  }
  const std::vector<Placement> placements =
      Placements(origin, group, *measurements_, overrides_->hints, *choices_);
  // Most origins have one address, and are spared a pass over every PoP.
  const bool is_lone = placements.size() == 1 && placements[0].server.weight > 0;
  std::vector<Ineligibility> ineligible;
  if (!is_lone) ineligible = PoolIneligibility(placements, general(), *measurements_);
  const Eligibility eligibility =
      is_lone ? general().For(placements[0].server.address, placements[0].facts.summaries)
              : Given(ineligible);
  const Placement& representative = Representative(placements);

  // A hostname's hint and bucket region describe its main servers. A standby or a copy is
  // elsewhere.
  const RegionId hinted =
      group.is_main() ? catalogue().Find(overrides_->hints.Find(id)) : kNoRegion;
  const RegionId bucket =
      group.is_main() ? catalogue().Find(origin.registration.BucketRegion()) : kNoRegion;
  const RegionId declared = hinted != kNoRegion ? hinted : bucket;
  const RegionId region = declared != kNoRegion ? declared : representative.declared;

  Pin pin = overrides_->origin_pins.For(id, pops());
  for (const Placement& placement : placements) {
    if (pin == Pin())
      pin = overrides_->origin_pins.For({placement.server.address, id.zone}, pops());
  }

  Decision decision = DecideByRules(
      id, representative.facts, region, pin, eligibility, out, [&](TierPicker& picker) {
        if (declared == kNoRegion && representative.placed() &&
            !MembersAgree(placements, eligibility)) {
          picker.Offer(StickyChoiceOf(id), RankForPool(placements, *measurements_));
          if (picker.has_primary()) return Basis::kPool;
        }
        const Basis basis = OfferByRules(representative.facts, region, picker);
        return hinted == kNoRegion && bucket != kNoRegion ? Basis::kBucket : basis;
      });
  decision.evidence = representative.evidence;
  return decision;
}

UpperTiers Plan::ParentsOf(const OriginId& origin, PopId edge) const {
  if (const Plan& own = For(edge); &own != this) return own.ParentsOf(origin, edge);
  const Parents parents = deployment().cutover.ParentsOf(origin, pops().NameOf(edge));
  UpperTiers tiers;
  for (const std::string& name : {parents.primary, parents.fallback}) {
    // Parents are picked by hand, so the rules about tiers and facilities do not apply to them.
    if (const PopId pop = pops().Find(name);
        pop != kNoPop && ineligible_[pop] == Ineligibility::kNone &&
        pops().ContourOf(pop) == contour_ && std::ranges::count(OutFor(edge), pop) == 0) {
      (tiers.primary == kNoPop ? tiers.primary : tiers.fallback) = pop;
    }
  }
  return tiers;
}

Decision Plan::DecideAt(PopId edge, const OriginId& origin) const {
  if (const Plan& own = For(edge); &own != this) return own.DecideAt(edge, origin);
  Decision decision = DecideWithout(OutFor(edge), origin);
  if (origin.named() && decision.basis != Basis::kDirect && decision.basis != Basis::kRefused &&
      !deployment().cutover.Enables(decision.origin, pops().NameOf(edge))) {
    decision.basis = Basis::kParent;
    decision.tiers = ParentsOf(decision.origin, edge);
    decision.usual.reset();
    decision.spread_by_choice = decision.hint_contradicted = false;
  }
  return decision;
}

absl::StatusOr<OriginId> Plan::Identify(string_view name, string_view zone) const {
  ASSIGN_OR_RETURN(OriginId id, OriginId::Parse(name, zone));
  if (!id.named()) return id;
  if (const NamedOrigin* origin = overrides_->origins.Find(id)) return origin->id();
  return BadInput(Quote(name), " is not an IP address, nor a hostname that is registered",
                  zone.empty() ? "" : " in zone ", zone);
}

}  // namespace uptier
