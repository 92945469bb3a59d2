#include "engine/latency/measurements.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/latency/ranking.h"
#include "engine/latency/tier_candidates.h"

namespace uptier {

Measurements::Measurements(std::shared_ptr<const Inventory> pops,
                           std::shared_ptr<const RangeTable> ranges, Aggregate probes,
                           const Policy& policy)
    : pops_(std::move(pops)),
      ranges_(std::move(ranges)),
      probes_(std::move(probes)),
      policy_(policy),
      vetting_(VetPops(*pops_, probes_, policy_)),
      locations_(pops_->size()),
      contours_(pops_->contours()) {
  for (PopId pop = 0; pop < pops_->size(); ++pop) locations_[pop] = (*pops_)[pop].location;
  for (const Suspect& suspect : vetting_.suspects) {
    if (suspect.mislocated) locations_[suspect.pop].reset();
  }
  std::vector<std::vector<const ProbedAddress*>> voters(catalogue().size());
  results_.resize(probes_.addresses.size());
  std::vector<RegionId> voting_in(probes_.addresses.size(), kNoRegion);
  ForEachSlice(results_.size(), [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) {
      const ProbedAddress& probed = probes_.addresses[i];
      results_[i] = CheckAnycast(probed.summaries, *pops_, vetting_, policy_);
      const AddressFacts facts = {probed.address, probed.summaries, results_[i],
                                  ranges_->Find(probed.address)};
      if (facts.placed_by_round_trips()) voting_in[i] = facts.region();
    }
  });
  for (size_t i = 0; i < voting_in.size(); ++i) {
    if (voting_in[i] != kNoRegion) voters[voting_in[i]].push_back(&probes_.addresses[i]);
  }
  for (ContourId id = 0; id < pops_->contours(); ++id) {
    Contour& contour = contours_[id];
    contour.candidates = TierCandidates::Of(*pops_, locations_, id, 1, policy_);
    if (!pops_->ContourName(id).empty())
      contour.tier2_candidates = TierCandidates::Of(*pops_, locations_, id, 2, policy_);
    contour.votes.resize(voters.size());
    ForEachInParallel(voters.size(), ThreadsFor(results_.size()), [&](size_t region) {
      contour.votes[region] = CountVote(voters[region], *pops_, id, policy_);
    });
  }
}

AddressFacts Measurements::About(IpAddress address, const Zone& zone) const {
  AddressFacts facts = {.address = address, .range = ranges_->Find(address)};
  if (const ProbedAddress* probed = probes_.Find(address)) {
    facts.summaries = probed->summaries;
    facts.anycast = results_[probed - probes_.addresses.data()];
    if (facts.hides_its_backend()) facts.timings = probed->TimingsFor(zone);
    if (facts.timings != nullptr) facts.backend = LocateBackend(*facts.timings, *this);
    facts.placed_by_timings = facts.backend.placed();
  }
  return facts;
}

std::vector<Candidate> Measurements::RankingOf(const AddressFacts& facts) const {
  if (facts.placed_by_round_trips()) return Rank(facts.summaries, pops(), policy_);
  if (facts.placed_by_timings) return RankByFirstByte(facts.timings->summaries, pops());
  return {};
}

std::vector<Candidate> Measurements::CandidatesFor(const AddressFacts& facts) const {
  return facts.placed_by_round_trips() ? Candidates(facts.summaries, pops(), policy_)
                                       : RankingOf(facts);
}

std::vector<AnycastInstance> Measurements::InstancesOf(IpAddress address) const {
  const AddressFacts facts = About(address);
  if (!facts.anycast.proof) return {};
  return LocateInstances(facts.summaries, facts.anycast, pops(), vetting_, policy_);
}

}  // namespace uptier
