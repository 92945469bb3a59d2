// A plan's selections: the choices by measurement, to which engine/stability/hysteresis.h applies.

#include <optional>
#include <set>
#include <vector>

#include "base/stable_hash.h"
#include "engine/plan/plan.h"
#include "engine/plan/pool.h"

namespace uptier {
namespace {

// Hashes the members of the group that is in use, with the hints for its addresses. A hint takes
// effect between rounds, so a choice that was made under other hints may long be out of use.
// Earlier releases stored the hash of the members alone, which a null `hints` gives.
uint16_t PoolFingerprint(const NamedOrigin& pool, const std::string& contour, const Hints* hints) {
  const ServerGroup group = pool.GroupFor(contour);
  uint64_t digest = 0;
  for (const Member& member : pool.registration.members) {
    if (member.group == group) digest = Scramble(digest ^ StableHash(member.name)) + member.weight;
  }
  if (hints == nullptr) return static_cast<uint16_t>(digest);
  // A set, so that the hash stays the same as a name's addresses come and go.
  std::set<std::pair<size_t, std::string>> hinted;
  for (const Server& server : pool.ServersIn(group)) {
    const std::string region(hints->Find({server.address, pool.registration.zone}));
    if (!region.empty()) hinted.emplace(server.member, region);
  }
  for (const auto& [member, region] : hinted)
    digest = Scramble(digest ^ StableHash(region)) + member;
  return static_cast<uint16_t>(Scramble(digest + 1));
}

void KeepEligible(std::vector<Candidate>& ranking, const Eligibility& eligibility) {
  std::erase_if(ranking,
                [&](const Candidate& candidate) { return !eligibility.Allows(candidate.pop); });
}

}  // namespace

Selection Plan::SelectionFor(const OriginId& id) const {
  if (id.named()) {
    const NamedOrigin& pool = *overrides_->origins.Find(id);
    const std::vector<Placement> placements = Placements(
        pool, pool.GroupFor(contour_name()), *measurements_, overrides_->hints, *choices_);
    const std::vector<Ineligibility> ineligible =
        PoolIneligibility(placements, general(), *measurements_);
    Selection selection = {id,
                           RankForPool(placements, *measurements_),
                           {},
                           PoolFingerprint(pool, contour_name(), &overrides_->hints)};
    KeepEligible(selection.ranking, Given(ineligible));
    return selection;
  }
  return SelectionFor(id, measurements_->About(id.address, id.zone));
}

Selection Plan::SelectionFor(OriginId id, const AddressFacts& facts) const {
  Selection selection = {std::move(id), measurements_->RankingOf(facts)};
  if (facts.placed_by_round_trips()) selection.round_trips = facts.summaries;
  if (facts.timings != nullptr) {
    selection.ranking = RankByFirstByte(facts.timings->summaries, pops());
    selection.backend_placed = facts.backend.placed();
  }
  KeepEligible(selection.ranking, general().For(facts.address, facts.summaries));
  return selection;
}

void Plan::ForEachSelectionOf(const ProbedAddress& probed, SelectionVisitor visit) const {
  const auto offer = [&](const Selection& selection) {
    if (!selection.ranking.empty()) visit(selection);
  };
  const AddressFacts facts = measurements_->About(probed);
  offer(SelectionFor({probed.address}, facts));
  if (!facts.hides_its_backend()) return;
  for (const Timings& timings : probed.timings) {
    if (!timings.zone.empty())
      offer(
          SelectionFor({probed.address, timings.zone}, measurements_->About(probed, timings.zone)));
  }
}

void Plan::ForEachPoolSelection(SelectionVisitor visit) const {
  for (const Registry::Entry& origin : overrides_->origins.all()) {
    if (origin->ServersIn(origin->GroupFor(contour_name())).size() < 2 ||
        DecideNamed({}, *origin).basis != Basis::kPool)
      continue;
    if (const Selection selection = SelectionFor(origin->id()); !selection.ranking.empty())
      visit(selection);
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
  const auto made_under = [&](const Hints* hints) {
    return choice.pool_fingerprint == PoolFingerprint(*pool, contour_name(), hints);
  };
  return pool == nullptr || made_under(&overrides_->hints) || made_under(nullptr) ? choice
                                                                                  : StickyChoice();
}

}  // namespace uptier
