#include "engine/latency/vote.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/container/btree_map.h"
#include "base/runs.h"
#include "engine/latency/ranking.h"
#include "engine/policy.h"
#include "probes/statistics.h"

namespace uptier {
namespace {

struct Ballot {
  std::vector<Candidate> ranking;  // Only the places that score are in order.
  Zone zone;                       // Empty unless the subnet is one zone's alone.
  double weight = 0;
  double zone_scale = 1;
};

IpPrefix SubnetOf(const ProbedAddress* voter) {
  return IpPrefix::Around(voter->address,
                          voter->address.is_v4() ? kBallotPrefixV4 : kBallotPrefixV6);
}

Zone SoleZone(std::span<const ProbedAddress* const> subnet) {
  const Zone* sole = nullptr;
  for (const ProbedAddress* voter : subnet) {
    for (const ZoneUse& use : voter->zones) {
      if (sole != nullptr && *sole != use.zone) return {};
      sole = &use.zone;
    }
  }
  return sole == nullptr ? Zone() : *sole;
}

// Makes the ballot of each subnet in turn, reusing its scratch space.
class BallotBuilder {
 public:
  BallotBuilder(const Aggregate& probes, const Inventory& pops, ContourId contour,
                const Policy& policy)
      : probes_(probes), policy_(policy), costs_(pops.size()) {
    for (PopId pop = 0; pop < pops.size(); ++pop)
      costs_[pop].is_candidate = pops[pop].tier <= 2 && pops.ContourOf(pop) == contour;
  }

  // Returns whether at least two candidates reached `address`. A single one compares nothing.
  bool MayVote(const ProbedAddress& address) const {
    int ranked = 0;
    return std::ranges::any_of(address.summaries, [&](const ProbeSummary& summary) {
      return summary.answered() && costs_[summary.pop].is_candidate && ++ranked == 2;
    });
  }

  Ballot Cast(std::span<const ProbedAddress* const> subnet);

 private:
  // One PoP's costs to the subnet's addresses.
  struct Costs {
    bool is_candidate = false;
    std::vector<float> ms;
  };

  const Aggregate& probes_;
  const Policy& policy_;
  std::vector<Costs> costs_;    // By PoP.
  std::vector<PopId> probers_;  // The PoPs that have any costs.
  std::vector<float> ages_;
};

Ballot BallotBuilder::Cast(std::span<const ProbedAddress* const> subnet) {
  probers_.clear();
  ages_.clear();
  for (const ProbedAddress* voter : subnet) {
    const uint32_t older_by = probes_.SecondsSince(*voter);
    for (const ProbeSummary& measured : voter->summaries) {
      Costs& costs = costs_[measured.pop];
      if (!costs.is_candidate) continue;
      if (costs.ms.empty()) probers_.push_back(measured.pop);
      costs.ms.push_back(static_cast<float>(CostMs(measured, policy_)));
      ages_.push_back(static_cast<float>(measured.age_seconds + older_by));
    }
  }

  Ballot ballot = {.zone = SoleZone(subnet)};
  ballot.ranking.reserve(probers_.size());
  for (const PopId pop : probers_) {
    std::vector<float>& costs = costs_[pop].ms;
    const float median_ms = costs.size() == 1 ? costs.front() : Median(costs);
    // A PoP that gets no answer from half of the subnet is not ranked.
    if (std::isfinite(median_ms)) ballot.ranking.push_back({pop, median_ms});
    costs.clear();
  }
  SortFirstByCost(ballot.ranking, std::size(kShareByPlace));

  const double freshness =
      std::exp2(-Median(ages_) / absl::ToDoubleSeconds(policy_.ballot_half_life));
  const double coverage =
      static_cast<double>(std::min(probers_.size(), policy_.pops_for_full_ballot)) /
      static_cast<double>(policy_.pops_for_full_ballot);
  ballot.weight = freshness * coverage;
  return ballot;
}

// Scales down the heaviest zone if it holds too much, but never below the next heaviest.
void CapHeaviestZone(std::vector<Ballot>& ballots, const Policy& policy) {
  struct ZoneWeight {
    double weight = 0;
    size_t ballots = 0;
  };
  absl::btree_map<Zone, ZoneWeight> zone_weights;
  for (const Ballot& ballot : ballots) {
    if (ballot.zone.empty()) continue;
    zone_weights[ballot.zone].weight += ballot.weight;
    ++zone_weights[ballot.zone].ballots;
  }
  if (zone_weights.empty()) return;
  const auto heaviest =
      std::max_element(zone_weights.begin(), zone_weights.end(),
                       [](auto& a, auto& b) { return a.second.weight < b.second.weight; });
  const auto [zone, zone_weight] = *heaviest;
  if (zone_weight.ballots == ballots.size()) return;
  zone_weights.erase(heaviest);

  double others = 0;
  for (const Ballot& ballot : ballots) others += ballot.zone == zone ? 0 : ballot.weight;
  double cap =
      std::max(others * policy.max_zone_share / (1 - policy.max_zone_share),
               kBallotsAlwaysKept * zone_weight.weight / static_cast<double>(zone_weight.ballots));
  for (const auto& [other_zone, other] : zone_weights) cap = std::max(cap, other.weight);
  for (Ballot& ballot : ballots) {
    if (ballot.zone == zone && cap < zone_weight.weight)
      ballot.zone_scale = cap / zone_weight.weight;
  }
}

std::vector<Tally> TallyBallots(std::span<const Ballot> ballots, PopId fleet_size) {
  struct Sum {
    Tally tally;
    int ballots = 0;
  };
  std::vector<Sum> sums(ballots.empty() ? 0 : fleet_size);
  for (const Ballot& ballot : ballots) {
    for (size_t place = 0; place < ballot.ranking.size(); ++place) {
      const auto [pop, cost_ms] = ballot.ranking[place];
      Sum& sum = sums[pop];
      sum.tally.pop = pop;
      const double weight =
          place < std::size(kShareByPlace) ? kShareByPlace[place] * ballot.weight : 0;
      sum.tally.weight += weight * ballot.zone_scale;
      sum.tally.uncapped_weight += weight;
      sum.tally.behind_ms += cost_ms - ballot.ranking.front().cost_ms;
      ++sum.ballots;
    }
  }
  std::vector<Tally> tallies;
  for (Sum& sum : sums) {
    if (sum.ballots == 0) continue;
    sum.tally.behind_ms /= sum.ballots;
    tallies.push_back(sum.tally);
  }
  // Rounded, so that a tie is not decided by the last bit of a sum.
  const auto descending = [](double weight) { return -std::round(weight * 1e9); };
  std::ranges::sort(tallies, {}, [&](const Tally& t) {
    return std::tuple(descending(t.weight), descending(t.uncapped_weight), t.behind_ms, t.pop);
  });
  return tallies;
}

}  // namespace

Vote CountVote(std::span<const ProbedAddress* const> addresses, const Aggregate& probes,
               const Inventory& pops, ContourId contour, const Policy& policy) {
  if (addresses.empty()) return {};
  BallotBuilder builder(probes, pops, contour, policy);
  std::vector<Ballot> ballots;
  std::vector<const ProbedAddress*> voters;
  while (!addresses.empty()) {
    voters.clear();
    for (const ProbedAddress* address : TakeRun(addresses, SubnetOf)) {
      if (builder.MayVote(*address)) voters.push_back(address);
    }
    if (!voters.empty()) ballots.push_back(builder.Cast(voters));
  }
  CapHeaviestZone(ballots, policy);
  return {.ballots = ballots.size(), .tallies = TallyBallots(ballots, pops.size())};
}

}  // namespace uptier
