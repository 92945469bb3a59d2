#include "engine/latency/vote.h"

#include <algorithm>
#include <bit>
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
  // Its ranking is in BallotBox::rankings, where only the places that score are in order.
  size_t first = 0;
  size_t places = 0;
  const Zone* zone = nullptr;  // Null unless the subnet is one zone's alone.
  double weight = 0;
  double zone_scale = 1;

  bool IsOf(const Zone& other) const { return zone != nullptr && *zone == other; }
};

struct Place {
  PopId pop;
  float cost_ms;
};

struct BallotBox {
  std::vector<Ballot> ballots;
  std::vector<Place> rankings;
};

IpPrefix SubnetOf(const ProbedAddress* voter) {
  const IpAddress address = voter->address;
  return IpPrefix::Around(address, address.is_v4() ? kBallotPrefixV4 : kBallotPrefixV6);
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

  // Adds the subnet's ballot to `box`, if any of its addresses may vote.
  void Cast(std::span<const ProbedAddress* const> subnet, BallotBox& box) {
    for (const ProbedAddress* voter : subnet) {
      voter->summaries.Unpack(summaries_);
      if (MayVote()) Add(*voter);
    }
    if (!probers_.empty()) Finish(box);
  }

 private:
  // One PoP's costs to the subnet's addresses.
  struct Costs {
    bool is_candidate = false;
    std::vector<float> ms;
  };

  // Returns whether at least two candidates reached the address. A single one compares nothing.
  bool MayVote() const {
    int ranked = 0;
    return std::ranges::any_of(summaries_, [&](const ProbeSummary& summary) {
      return summary.answered() && costs_[summary.pop].is_candidate && ++ranked == 2;
    });
  }

  void Add(const ProbedAddress& voter) {
    const uint32_t older_by = probes_.SecondsSince(voter);
    for (const ProbeSummary& measured : summaries_) {
      Costs& costs = costs_[measured.pop];
      if (!costs.is_candidate) continue;
      if (costs.ms.empty()) probers_.push_back(measured.pop);
      costs.ms.push_back(static_cast<float>(CostMs(measured, policy_)));
      ages_.push_back(static_cast<float>(measured.age_seconds + older_by));
    }
    for (const ZoneUse& use : voter.zones) {
      has_several_zones_ |= zone_ != nullptr && *zone_ != use.zone;
      zone_ = &use.zone;
    }
  }

  void Finish(BallotBox& box);

  const Aggregate& probes_;
  const Policy& policy_;
  std::vector<ProbeSummary> summaries_;  // Of one address.
  std::vector<Costs> costs_;             // By PoP.
  std::vector<PopId> probers_;           // The PoPs that have any costs.
  std::vector<float> ages_;
  const Zone* zone_ = nullptr;
  bool has_several_zones_ = false;
};

void BallotBuilder::Finish(BallotBox& box) {
  Ballot& ballot = box.ballots.emplace_back(
      Ballot{.first = box.rankings.size(), .zone = has_several_zones_ ? nullptr : zone_});
  for (const PopId pop : probers_) {
    std::vector<float>& costs = costs_[pop].ms;
    const float median_ms = costs.size() == 1 ? costs.front() : QuickMedian(costs);
    // A PoP that gets no answer from half of the subnet is not ranked.
    if (std::isfinite(median_ms)) box.rankings.push_back({pop, median_ms});
    costs.clear();
  }
  const std::span<Place> ranking = std::span(box.rankings).subspan(ballot.first);
  ballot.places = ranking.size();
  for (size_t place = 0; place < std::min(ranking.size(), std::size(kShareByPlace)); ++place) {
    // The bits of a positive float sort as it does, so one integer holds the cost, then the PoP,
    // and then the index.
    uint64_t best = UINT64_MAX;
    for (size_t i = place; i < ranking.size(); ++i) {
      best = std::min(best, uint64_t{std::bit_cast<uint32_t>(ranking[i].cost_ms)} << 32 |
                                uint64_t{ranking[i].pop} << 16 | i);
    }
    std::swap(ranking[place], ranking[best & UINT16_MAX]);
  }

  const double freshness =
      std::exp2(-QuickMedian(ages_) / absl::ToDoubleSeconds(policy_.ballot_half_life));
  const double coverage =
      static_cast<double>(std::min(probers_.size(), policy_.pops_for_full_ballot)) /
      static_cast<double>(policy_.pops_for_full_ballot);
  ballot.weight = freshness * coverage;
  probers_.clear();
  ages_.clear();
  zone_ = nullptr;
  has_several_zones_ = false;
}

// Scales down the heaviest zone if it holds too much, but never below the next heaviest.
void CapHeaviestZone(std::vector<Ballot>& ballots, const Policy& policy) {
  struct ZoneWeight {
    double weight = 0;
    size_t ballots = 0;
  };
  absl::btree_map<Zone, ZoneWeight> zone_weights;
  for (const Ballot& ballot : ballots) {
    if (ballot.zone == nullptr) continue;
    zone_weights[*ballot.zone].weight += ballot.weight;
    ++zone_weights[*ballot.zone].ballots;
  }
  if (zone_weights.empty()) return;
  const auto heaviest =
      std::max_element(zone_weights.begin(), zone_weights.end(),
                       [](auto& a, auto& b) { return a.second.weight < b.second.weight; });
  const auto [zone, zone_weight] = *heaviest;
  if (zone_weight.ballots == ballots.size()) return;
  zone_weights.erase(heaviest);

  double others = 0;
  for (const Ballot& ballot : ballots) others += ballot.IsOf(zone) ? 0 : ballot.weight;
  double cap =
      std::max(others * policy.max_zone_share / (1 - policy.max_zone_share),
               kBallotsAlwaysKept * zone_weight.weight / static_cast<double>(zone_weight.ballots));
  for (const auto& [other_zone, other] : zone_weights) cap = std::max(cap, other.weight);
  for (Ballot& ballot : ballots) {
    if (ballot.IsOf(zone) && cap < zone_weight.weight) ballot.zone_scale = cap / zone_weight.weight;
  }
}

std::vector<Tally> TallyBallots(const BallotBox& box, PopId fleet_size) {
  struct Sum {
    Tally tally;
    int ballots = 0;
  };
  std::vector<Sum> sums(box.ballots.empty() ? 0 : fleet_size);
  for (const Ballot& ballot : box.ballots) {
    const std::span<const Place> ranking =
        std::span(box.rankings).subspan(ballot.first, ballot.places);
    for (size_t place = 0; place < ranking.size(); ++place) {
      const auto [pop, cost_ms] = ranking[place];
      Sum& sum = sums[pop];
      sum.tally.pop = pop;
      const double weight =
          place < std::size(kShareByPlace) ? kShareByPlace[place] * ballot.weight : 0;
      sum.tally.weight += weight * ballot.zone_scale;
      sum.tally.uncapped_weight += weight;
      sum.tally.behind_ms += double{cost_ms} - ranking.front().cost_ms;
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
  BallotBox box;
  while (!addresses.empty()) builder.Cast(TakeRun(addresses, SubnetOf), box);
  CapHeaviestZone(box.ballots, policy);
  return {.ballots = box.ballots.size(), .tallies = TallyBallots(box, pops.size())};
}

}  // namespace uptier
