#include "engine/plan/pool.h"

#include <algorithm>
#include <bitset>

#include "engine/latency/round_trip.h"
#include "engine/policy.h"

namespace uptier {
namespace {

bool IsMeasured(const AddressFacts& facts) {
  return facts.summaries.size() >= 2 &&
         std::ranges::any_of(facts.summaries, &ProbeSummary::answered);
}

std::optional<Candidate> Nearest(const AddressFacts& facts, const Measurements& measurements) {
  const std::vector<Candidate> ranking = measurements.RankingOf(facts);
  return ranking.empty() ? std::nullopt : std::optional(ranking.front());
}

// Returns whether the address of `now` may use the measurements of `then`. If `then` was measured,
// it may until something shows that the two are in different places.
bool MayBeSamePlace(const AddressFacts& then, const AddressFacts& now,
                    const Measurements& measurements) {
  if (!IsMeasured(then) || then.region() != now.region() || then.front_door() != now.front_door()) {
    return false;
  }
  if (!IsMeasured(now)) return true;
  const std::optional<Candidate> best_then = Nearest(then, measurements);
  const std::optional<Candidate> best_now = Nearest(now, measurements);
  if (!best_then || !best_now || then.hides_its_backend() || now.hides_its_backend()) return false;
  const ProbeSummary* again = FindSummary(now.summaries, best_then->pop);
  const double cost_ms =
      again != nullptr ? CostMs(*again, measurements.policy()) : best_then->cost_ms;
  return cost_ms <= best_now->cost_ms + measurements.policy().same_place_ms;
}

std::optional<double> EstimateMs(PopId pop, const Placement& placement,
                                 const Measurements& measurements) {
  if (placement.nearest && placement.facts.placed_by_timings) {
    // The best PoP's wait is taken to be the server's own processing time.
    const ProbeSummary* timed = FindSummary(placement.facts.timings->summaries, pop);
    return timed != nullptr ? timed->least_ms - placement.nearest->cost_ms
                            : RoundTripMs(pop, placement.nearest->pop, measurements);
  }
  if (placement.nearest) {
    if (const ProbeSummary* measured = FindSummary(placement.facts.summaries, pop)) {
      return std::min(CostMs(*measured, measurements.policy()),
                      measurements.policy().unreachable_ms);
    }
    // A PoP with no probe of the address can do no worse than to go through the nearest PoP.
    const std::optional<double> link = RoundTripMs(pop, placement.nearest->pop, measurements);
    return link ? std::optional(*link + placement.nearest->cost_ms) : std::nullopt;
  }
  const Vote& vote = measurements.vote(placement.region(), measurements.pops().ContourOf(pop));
  const auto tally = std::ranges::find(vote.tallies, pop, &Tally::pop);
  if (vote.ballots >= measurements.policy().min_ballots && tally != vote.tallies.end())
    return tally->behind_ms;
  return RoundTripMs(measurements.LocationOf(pop),
                     measurements.catalogue()[placement.region()].location);
}

}  // namespace

RegionId Placement::region() const {
  if (declared != kNoRegion) return declared;
  return facts.hides_its_backend() ? kNoRegion : facts.region();
}

std::vector<Placement> Placements(const NamedOrigin& origin, const ServerGroup& group,
                                  const Measurements& measurements, const Hints& hints,
                                  const StickyChoices& choices) {
  const Zone& zone = origin.registration.zone;
  const auto about = [&](IpAddress address) {
    return choices.Apply(measurements.About(address, zone));
  };
  std::vector<Placement> placements;
  for (const Server& server : origin.ServersIn(group)) {
    Placement placement = {server, server.address, about(server.address)};
    for (const IpAddress former : origin.former) {
      if (const AddressFacts then = about(former);
          group.is_main() && former.is_v4() == server.address.is_v4() &&
          MayBeSamePlace(then, placement.facts, measurements)) {
        placement.evidence = former;
        placement.facts = then;
        break;
      }
    }
    placement.declared = measurements.catalogue().Find(hints.Find({server.address, zone}));
    if (placement.declared == kNoRegion) placement.nearest = Nearest(placement.facts, measurements);
    placements.push_back(placement);
  }
  std::ranges::stable_sort(placements, std::greater(),
                           [](const Placement& p) { return p.server.weight; });
  return placements;
}

std::optional<double> MeanCostMs(PopId pop, std::span<const Placement> placements,
                                 const Measurements& measurements) {
  double total_ms = 0;
  double weight = 0;
  for (const Placement& placement : placements) {
    if (!placement.placed()) continue;
    const std::optional<double> cost_ms = EstimateMs(pop, placement, measurements);
    if (!cost_ms) return std::nullopt;
    total_ms += *cost_ms * placement.server.weight;
    weight += placement.server.weight;
  }
  return weight > 0 ? std::optional(total_ms / weight) : std::nullopt;
}

std::vector<Candidate> RankForPool(std::span<const Placement> placements,
                                   const Measurements& measurements) {
  std::vector<Candidate> ranking;
  for (PopId pop = 0; pop < measurements.pops().size(); ++pop) {
    const auto measured = [pop](const Placement& placement) {
      return placement.nearest && FindSummary(placement.facts.summaries, pop) != nullptr;
    };
    const int tier = measurements.pops()[pop].tier;
    if (tier == 3 || (tier == 2 && std::ranges::none_of(placements, measured))) continue;
    if (const std::optional<double> cost_ms = MeanCostMs(pop, placements, measurements)) {
      ranking.push_back({pop, *cost_ms});
    }
  }
  SortByCost(ranking);
  return ranking;
}

std::vector<Ineligibility> PoolIneligibility(std::span<const Placement> placements,
                                             const Eligibility& general,
                                             const Measurements& measurements) {
  double total = 0;
  std::vector<Eligibility> by_address;
  for (const Placement& placement : placements) {
    total += placement.server.weight;
    by_address.push_back(general.For(placement.server.address, placement.facts.summaries));
  }
  std::vector<Ineligibility> ineligible;
  for (PopId pop = 0; pop < measurements.pops().size(); ++pop) {
    // One address is enough for a member, so a name with both families needs no IPv6.
    std::bitset<2 * Registration::kMaxMembers> reached;
    Ineligibility ineligibility = general.WhyIneligible(pop);
    for (size_t i = 0; i < placements.size(); ++i) {
      const Ineligibility own = by_address[i].WhyIneligible(pop);
      if (own == Ineligibility::kNone) {
        reached.set(placements[i].server.member);
      } else {
        ineligibility = own;
      }
    }
    double reachable = 0;
    for (const Placement& placement : placements) {
      if (reached[placement.server.member]) reachable += placement.server.weight;
    }
    ineligible.push_back(2 * reachable > total ? Ineligibility::kNone : ineligibility);
  }
  return ineligible;
}

void RememberFormerAddresses(const NamedOrigin& before, const Measurements& measurements,
                             NamedOrigin& after) {
  std::vector<IpAddress> had;
  for (const Server& server : before.ServersIn({})) had.push_back(server.address);
  had.insert(had.end(), before.former.begin(), before.former.end());

  const std::vector<Server> has = after.ServersIn({});
  after.former.clear();
  for (const IpAddress address : had) {
    if (after.former.size() < kFormerAddressesKept && IsMeasured(measurements.About(address)) &&
        std::ranges::count(after.former, address) == 0 &&
        std::ranges::count(has, address, &Server::address) == 0) {
      after.former.push_back(address);
    }
  }
}

}  // namespace uptier
