#include "engine/latency/measurements.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/parallel.h"
#include "engine/latency/ranking.h"
#include "engine/latency/tier_candidates.h"

namespace uptier {
namespace {

// Returns whether two vettings set aside the same PoPs, whatever their evidence.
bool FindTheSame(const Vetting& a, const Vetting& b) {
  const auto finding = [](const Suspect& suspect) {
    return std::pair(suspect.pop, suspect.mislocated);
  };
  return std::ranges::equal(a.suspects, b.suspects, {}, finding, finding);
}

}  // namespace

Measurements::Measurements(std::shared_ptr<const Inventory> pops,
                           std::shared_ptr<const RangeTable> ranges, Aggregate probes,
                           const Policy& policy, const Measurements* earlier)
    : pops_(std::move(pops)),
      ranges_(std::move(ranges)),
      probes_(std::move(probes)),
      policy_(policy),
      vetting_(VetPops(*pops_, probes_, policy_)),
      locations_(pops_->size()),
      probed_regions_(catalogue().size()),
      verdicts_(probes_.addresses.size()),
      contours_(pops_->contours()) {
  for (PopId pop = 0; pop < pops_->size(); ++pop) locations_[pop] = (*pops_)[pop].location;
  for (const Suspect& suspect : vetting_.suspects) {
    if (suspect.mislocated) locations_[suspect.pop].reset();
  }
  if (earlier != nullptr && (earlier->pops_ != pops_ || earlier->policy_ != policy_ ||
                             !FindTheSame(earlier->vetting_, vetting_))) {
    earlier = nullptr;
  }
  CheckAddresses(earlier);

  // Every ballot is counted again, since each has aged.
  const std::vector<std::vector<const ProbedAddress*>> voters = SortIntoRegions();
  std::vector<RegionId> largest_first(voters.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::sort(largest_first, std::greater(), [&](RegionId id) { return voters[id].size(); });
  for (ContourId id = 0; id < pops_->contours(); ++id) {
    Contour& contour = contours_[id];
    if (earlier != nullptr) {
      contour.candidates = earlier->candidates(id);
      contour.tier2_candidates = earlier->tier2_candidates(id);
    } else {
      contour.candidates = TierCandidates::Of(*pops_, locations_, id, 1, policy_);
      if (!pops_->ContourName(id).empty())
        contour.tier2_candidates = TierCandidates::Of(*pops_, locations_, id, 2, policy_);
    }
    contour.votes.resize(voters.size());
    ForEachInParallel(voters.size(), ThreadsFor(verdicts_.size()), [&](size_t turn) {
      const RegionId region = largest_first[turn];
      contour.votes[region] = CountVote(voters[region], probes_, *pops_, id, policy_);
    });
  }
}

void Measurements::CheckAddresses(const Measurements* earlier) {
  const Aggregate none;
  const Aggregate& before = earlier == nullptr ? none : earlier->probes_;
  const auto check = [&](const ProbedAddress* was, const ProbedAddress* is) {
    if (is == nullptr) return;
    Verdict& verdict = verdicts_[is - probes_.addresses.data()];
    if (was != nullptr && was->summaries.IsSharedWith(is->summaries)) {
      verdict = earlier->VerdictOn(*was);
      return;
    }
    const AnycastResult result = CheckAnycast(is->summaries.Unpack(), *pops_, vetting_, policy_);
    verdict = {result.verdict, result.vantage_points, result.instances,
               result.proof ? result.proof->a : kNoPop, result.proof ? result.proof->b : kNoPop};
  };
  ForEachSlice(verdicts_.size(), [&](size_t first, size_t end) {
    AddressSlice::Of(before, probes_, first, end).ForEach(check);
  });
}

std::vector<std::vector<const ProbedAddress*>> Measurements::SortIntoRegions() {
  struct Place {
    RegionId region;
    bool votes;
  };
  std::vector<Place> places(verdicts_.size());
  ForEachSlice(places.size(), [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) {
      const ProbedAddress& probed = probes_.addresses[i];
      const AddressFacts facts = {
          probed.address, {}, {verdicts_[i].anycast}, ranges_->Find(probed.address)};
      places[i] = {facts.region(), !facts.hides_its_backend()};
    }
  });
  std::vector<std::vector<const ProbedAddress*>> voters(catalogue().size());
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i].region == kNoRegion) continue;
    probed_regions_[places[i].region] = true;
    if (places[i].votes) voters[places[i].region].push_back(&probes_.addresses[i]);
  }
  return voters;
}

AddressFacts Measurements::About(IpAddress address, const Zone& zone) const {
  if (const ProbedAddress* probed = probes_.Find(address)) return About(*probed, zone);
  return {.address = address, .range = ranges_->Find(address)};
}

AddressFacts Measurements::About(const ProbedAddress& probed, const Zone& zone) const {
  const Verdict& verdict = VerdictOn(probed);
  AddressFacts facts = {probed.address,
                        probed.summaries.Unpack(),
                        {verdict.anycast, verdict.vantage_points, verdict.instances},
                        ranges_->Find(probed.address),
                        probes_.SecondsSince(probed)};
  if (!facts.hides_its_backend()) return facts;
  if (verdict.anycast == Anycast::kYes) {
    const auto disc_of = [&](PopId pop) {
      return Disc{&pops(), FindSummary(facts.summaries, pop)};
    };
    facts.anycast.proof = ConflictOf(disc_of(verdict.proof_a), disc_of(verdict.proof_b));
  }
  facts.timings = probed.TimingsFor(zone);
  if (facts.timings != nullptr) facts.backend = LocateBackend(*facts.timings, *this);
  facts.placed_by_timings = facts.backend.placed();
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
