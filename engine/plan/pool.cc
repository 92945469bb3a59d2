#include "engine/plan/pool.h"

#include <algorithm>
#include <bitset>

#include "engine/latency/round_trip.h"

namespace uptier {
namespace {

constexpr size_t kFormerAddressesKept = 8;

bool IsMeasured(const AddressFacts& facts) {
  return facts.measurements.size() >= 2 &&
         std::ranges::any_of(facts.measurements, &Measurement::answered);
}

std::optional<Candidate> Nearest(const AddressFacts& facts, const Survey& survey) {
  const std::vector<Candidate> ranking = survey.RankingOf(facts);
  return ranking.empty() ? std::nullopt : std::optional(ranking.front());
}

// True until something shows that the address of `now` is somewhere else than that of `then`.
bool MayBeSamePlace(const AddressFacts& then, const AddressFacts& now, const Survey& survey) {
  if (!IsMeasured(then) || then.region() != now.region() || then.front_door() != now.front_door()) {
    return false;
  }
  if (!IsMeasured(now)) return true;
  const std::optional<Candidate> incumbent = Nearest(then, survey);
  const std::optional<Candidate> challenger = Nearest(now, survey);
  if (!incumbent || !challenger || then.hides_its_backend() || now.hides_its_backend())
    return false;
  const Measurement* again = FindMeasurement(now.measurements, incumbent->pop);
  const double cost_ms = again != nullptr ? CostMs(*again, survey.policy()) : incumbent->cost_ms;
  return cost_ms <= challenger->cost_ms + survey.policy().same_place_ms;
}

std::optional<double> EstimateMs(PopId pop, const Placement& placement, const Survey& survey) {
  if (placement.nearest && placement.facts.backend.placed()) {
    // What the best PoP waits is taken for the server's own time.
    const Measurement* timed = FindMeasurement(placement.facts.timings->measurements, pop);
    return timed != nullptr ? timed->least_ms - placement.nearest->cost_ms
                            : RoundTripMs(pop, placement.nearest->pop, survey);
  }
  if (placement.nearest) {
    if (const Measurement* measured = FindMeasurement(placement.facts.measurements, pop)) {
      return std::min(CostMs(*measured, survey.policy()), survey.policy().unreachable_ms);
    }
    // It can do no worse than to go through the nearest PoP.
    const std::optional<double> link = RoundTripMs(pop, placement.nearest->pop, survey);
    return link ? std::optional(*link + placement.nearest->cost_ms) : std::nullopt;
  }
  const Vote& vote = survey.vote(placement.region(), survey.pops().ContourOf(pop));
  const auto tally = std::ranges::find(vote.tallies, pop, &Tally::pop);
  if (vote.ballots >= survey.policy().min_ballots && tally != vote.tallies.end())
    return tally->behind_ms;
  return RoundTripMs(survey.pops()[pop].location, survey.catalogue()[placement.region()].location);
}

}  // namespace

RegionId Placement::region() const {
  if (declared != kNoRegion) return declared;
  return facts.hides_its_backend() ? kNoRegion : facts.region();
}

std::vector<Placement> Placements(const NamedOrigin& origin, const Post& post, const Survey& survey,
                                  const Hints& hints) {
  const Zone& zone = origin.registration.zone;
  std::vector<Placement> placements;
  for (const Server& server : origin.ServersAt(post)) {
    Placement placement = {server, server.address, survey.About(server.address, zone)};
    for (const IpAddress former : origin.former) {
      if (const AddressFacts then = survey.About(former, zone);
          post.is_main() && former.is_v4() == server.address.is_v4() &&
          MayBeSamePlace(then, placement.facts, survey)) {
        placement.evidence = former;
        placement.facts = then;
        break;
      }
    }
    placement.declared = survey.catalogue().Find(hints.Find({server.address, zone}));
    if (placement.declared == kNoRegion) placement.nearest = Nearest(placement.facts, survey);
    placements.push_back(placement);
  }
  std::ranges::stable_sort(placements, std::greater(),
                           [](const Placement& p) { return p.server.weight; });
  return placements;
}

std::optional<double> MeanCostMs(PopId pop, std::span<const Placement> placements,
                                 const Survey& survey) {
  double total_ms = 0;
  double weight = 0;
  for (const Placement& placement : placements) {
    if (!placement.placed()) continue;
    const std::optional<double> cost_ms = EstimateMs(pop, placement, survey);
    if (!cost_ms) return std::nullopt;
    total_ms += *cost_ms * placement.server.weight;
    weight += placement.server.weight;
  }
  return weight > 0 ? std::optional(total_ms / weight) : std::nullopt;
}

std::vector<Candidate> RankForPool(std::span<const Placement> placements, const Survey& survey) {
  std::vector<Candidate> ranking;
  for (PopId pop = 0; pop < survey.pops().size(); ++pop) {
    const auto measured = [pop](const Placement& placement) {
      return placement.nearest && FindMeasurement(placement.facts.measurements, pop) != nullptr;
    };
    const int tier = survey.pops()[pop].tier;
    if (tier == 3 || (tier == 2 && std::ranges::none_of(placements, measured))) continue;
    if (const std::optional<double> cost_ms = MeanCostMs(pop, placements, survey)) {
      ranking.push_back({pop, *cost_ms});
    }
  }
  SortByCost(ranking);
  return ranking;
}

std::vector<Obstacle> PoolObstacles(std::span<const Placement> placements,
                                    const Eligibility& general, const Survey& survey) {
  double total = 0;
  std::vector<Eligibility> by_address;
  for (const Placement& placement : placements) {
    total += placement.server.weight;
    by_address.push_back(general.For(placement.server.address, placement.facts.measurements));
  }
  std::vector<Obstacle> obstacles;
  for (PopId pop = 0; pop < survey.pops().size(); ++pop) {
    // One address is enough for a member, so a name with both families needs no IPv6.
    std::bitset<2 * Registration::kMaxMembers> reached;
    Obstacle obstacle = general.ObstacleFor(pop);
    for (size_t i = 0; i < placements.size(); ++i) {
      const Obstacle own = by_address[i].ObstacleFor(pop);
      if (own == Obstacle::kNone) {
        reached.set(placements[i].server.member);
      } else {
        obstacle = own;
      }
    }
    double reachable = 0;
    for (const Placement& placement : placements) {
      if (reached[placement.server.member]) reachable += placement.server.weight;
    }
    obstacles.push_back(2 * reachable > total ? Obstacle::kNone : obstacle);
  }
  return obstacles;
}

void RememberFormerAddresses(const NamedOrigin& before, const Survey& survey, NamedOrigin& after) {
  std::vector<IpAddress> had;
  for (const Server& server : before.ServersAt({})) had.push_back(server.address);
  had.insert(had.end(), before.former.begin(), before.former.end());

  const std::vector<Server> has = after.ServersAt({});
  after.former.clear();
  for (const IpAddress address : had) {
    if (after.former.size() < kFormerAddressesKept && IsMeasured(survey.About(address)) &&
        std::ranges::count(after.former, address) == 0 &&
        std::ranges::count(has, address, &Server::address) == 0) {
      after.former.push_back(address);
    }
  }
}

}  // namespace uptier
