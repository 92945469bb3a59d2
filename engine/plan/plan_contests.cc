// The choices by measurement that a plan holds, for reseat.h to judge.

#include <optional>
#include <vector>

#include "base/stable_hash.h"
#include "engine/plan/plan.h"
#include "engine/plan/pool.h"

namespace uptier {
namespace {

uint16_t TermsOf(const NamedOrigin& pool, const std::string& contour) {
  const Post post = pool.PostFor(contour);
  uint64_t digest = 0;
  for (const Member& member : pool.registration.members) {
    if (member.post == post) digest = Scramble(digest ^ StableHash(member.name)) + member.weight;
  }
  return static_cast<uint16_t>(digest);
}

void KeepEligible(std::vector<Candidate>& ranking, const Eligibility& eligibility) {
  std::erase_if(ranking,
                [&](const Candidate& candidate) { return !eligibility.Allows(candidate.pop); });
}

}  // namespace

Contest Plan::ContestNamed(const OriginId& id) const {
  if (id.named()) {
    const NamedOrigin& pool = *directives_->origins.Find(id);
    const std::vector<Placement> placements =
        Placements(pool, pool.PostFor(contour_name()), *survey_, directives_->hints);
    const std::vector<Obstacle> obstacles = PoolObstacles(placements, general(), *survey_);
    Contest contest = {id, RankForPool(placements, *survey_), {}, TermsOf(pool, contour_name())};
    KeepEligible(contest.ranking, Given(obstacles));
    return contest;
  }
  const AddressFacts facts = survey_->About(id.address, id.zone);
  Contest contest = {id, survey_->RankingOf(facts)};
  if (facts.speaks_for_itself()) contest.round_trips = facts.measurements;
  KeepEligible(contest.ranking, general().For(id.address, facts.measurements));
  return contest;
}

void Plan::ForEachContest(absl::FunctionRef<void(const Contest&)> visit) const {
  const auto offer = [&](const OriginId& id) {
    if (const Contest contest = ContestNamed(id); !contest.ranking.empty()) visit(contest);
  };
  for (const ProbedAddress& probed : survey_->probes().addresses) {
    offer({probed.address});
    for (const Timings& timings : probed.timings) {
      if (!timings.zone.empty() && survey_->About(probed.address).hides_its_backend())
        offer({probed.address, timings.zone});
    }
  }
  for (const Registry::Entry& origin : directives_->origins.all()) {
    if (DecideNamed({}, *origin).basis == Basis::kPool) offer(origin->id());
  }
}

std::optional<OriginId> Plan::ContestBehind(const Decision& decision) const {
  if (decision.basis == Basis::kPool) return decision.origin;
  if (decision.basis != Basis::kProbe && decision.basis != Basis::kBackendProbe)
    return std::nullopt;
  return ContestOf(survey_->About(decision.evidence, decision.origin.zone));
}

Seat Plan::SeatOf(const OriginId& contest) const {
  const Seat seat = seats_->Of(contest);
  const NamedOrigin* pool = contest.named() ? directives_->origins.Find(contest) : nullptr;
  return pool == nullptr || seat.terms == TermsOf(*pool, contour_name()) ? seat : Seat();
}

}  // namespace uptier
