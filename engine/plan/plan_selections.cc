// A plan's selections: the choices by measurement, to which engine/stability/hysteresis.h applies.

#include <optional>
#include <vector>

#include "base/stable_hash.h"
#include "engine/plan/plan.h"
#include "engine/plan/pool.h"

namespace uptier {
namespace {

uint16_t PoolFingerprint(const NamedOrigin& pool, const std::string& contour) {
  const ServerGroup group = pool.GroupFor(contour);
  uint64_t digest = 0;
  for (const Member& member : pool.registration.members) {
    if (member.group == group) digest = Scramble(digest ^ StableHash(member.name)) + member.weight;
  }
  return static_cast<uint16_t>(digest);
}

void KeepEligible(std::vector<Candidate>& ranking, const Eligibility& eligibility) {
  std::erase_if(ranking,
                [&](const Candidate& candidate) { return !eligibility.Allows(candidate.pop); });
}

}  // namespace

Selection Plan::SelectionFor(const OriginId& id) const {
  if (id.named()) {
    const NamedOrigin& pool = *overrides_->origins.Find(id);
    const std::vector<Placement> placements =
        Placements(pool, pool.GroupFor(contour_name()), *measurements_, overrides_->hints);
    const std::vector<Ineligibility> ineligible =
        PoolIneligibility(placements, general(), *measurements_);
    Selection selection = {
        id, RankForPool(placements, *measurements_), {}, PoolFingerprint(pool, contour_name())};
    KeepEligible(selection.ranking, Given(ineligible));
    return selection;
  }
  const AddressFacts facts = measurements_->About(id.address, id.zone);
  Selection selection = {id, measurements_->RankingOf(facts)};
  if (facts.placed_by_round_trips()) selection.round_trips = facts.summaries;
  KeepEligible(selection.ranking, general().For(id.address, facts.summaries));
  return selection;
}

void Plan::ForEachSelection(absl::FunctionRef<void(const Selection&)> visit) const {
  const auto offer = [&](const OriginId& id) {
    if (const Selection selection = SelectionFor(id); !selection.ranking.empty()) visit(selection);
  };
  for (const ProbedAddress& probed : measurements_->probes().addresses) {
    offer({probed.address});
    for (const Timings& timings : probed.timings) {
      if (!timings.zone.empty() && measurements_->About(probed.address).hides_its_backend())
        offer({probed.address, timings.zone});
    }
  }
  for (const Registry::Entry& origin : overrides_->origins.all()) {
    if (DecideNamed({}, *origin).basis == Basis::kPool) offer(origin->id());
  }
}

std::optional<OriginId> Plan::SelectionBehind(const Decision& decision) const {
  if (decision.basis == Basis::kPool) return decision.origin;
  if (decision.basis != Basis::kProbe && decision.basis != Basis::kBackendProbe)
    return std::nullopt;
  return SelectionIdOf(measurements_->About(decision.evidence, decision.origin.zone));
}

StickyChoice Plan::StickyChoiceOf(const OriginId& selection) const {
  const StickyChoice choice = choices_->Of(selection);
  const NamedOrigin* pool = selection.named() ? overrides_->origins.Find(selection) : nullptr;
  return pool == nullptr || choice.pool_fingerprint == PoolFingerprint(*pool, contour_name())
             ? choice
             : StickyChoice();
}

}  // namespace uptier
