// All that follows from measurement, before anyone's wishes are applied.

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/anycast/anycast.h"
#include "engine/anycast/vetting.h"
#include "engine/latency/backend.h"
#include "engine/latency/tier_candidates.h"
#include "engine/latency/vote.h"
#include "engine/policy.h"
#include "ipranges/range_table.h"
#include "model/inventory.h"
#include "model/origin_id.h"
#include "probes/aggregate.h"

namespace uptier {

// What is known about one address. The pointers last as long as the Measurements.
struct AddressFacts {
  IpAddress address;
  std::span<const ProbeSummary> summaries;
  AnycastResult anycast;
  const Range* range = nullptr;

  // These are set only if it hides its backend.
  const Timings* timings = nullptr;
  BackendResult backend;

  RegionId region() const { return range == nullptr ? kNoRegion : range->region; }
  bool front_door() const { return range != nullptr && range->front_door(); }

  // A round trip to such an address measures the nearest front end, not the server behind it.
  bool hides_its_backend() const { return anycast.verdict == Anycast::kYes || front_door(); }

  // Whether its own probes may choose its upper tiers, and so whether it votes.
  bool placed_by_round_trips() const { return summaries.size() >= 2 && !hides_its_backend(); }
};

// As sticky_choices.h names it.
inline OriginId SelectionIdOf(const AddressFacts& facts) {
  return {facts.address, facts.timings != nullptr ? facts.timings->zone : Zone()};
}

// Making a survey is the expensive part of planning: it vets the PoPs, checks every address for
// anycast, and counts every region's vote. It is immutable, so plans and threads share one freely.
class Measurements {
 public:
  // The PoP ids in `probes` are those of `pops`.
  Measurements(std::shared_ptr<const Inventory> pops, std::shared_ptr<const RangeTable> ranges,
               Aggregate probes, const Policy& policy = {});

  const Inventory& pops() const { return *pops_; }
  const RangeTable& ranges() const { return *ranges_; }
  const Catalogue& catalogue() const { return ranges_->catalogue(); }
  const Aggregate& probes() const { return probes_; }
  const Policy& policy() const { return policy_; }
  const Vetting& vetting() const { return vetting_; }
  const Vote& vote(RegionId region, ContourId contour) const {
    return contours_[contour].votes[region];
  }

  // Those of tier 1, and those of tier 2 that stand in for them. Only a named contour has any such.
  const TierCandidates& candidates(ContourId contour) const {
    return contours_[contour].candidates;
  }
  const TierCandidates& tier2_candidates(ContourId contour) const {
    return contours_[contour].tier2_candidates;
  }

  // Any address may be asked about, probed or not. The zone chooses the timings.
  AddressFacts About(IpAddress address, const Zone& zone = {}) const;

  // Empty unless the address is anycast.
  std::vector<AnycastInstance> InstancesOf(IpAddress address) const;

  // By round trips if the address speaks for itself, by timings if they place its backend, and
  // otherwise empty.
  std::vector<Candidate> RankingOf(const AddressFacts& facts) const;

  // The same, in no order.
  std::vector<Candidate> CandidatesFor(const AddressFacts& facts) const;

 private:
  struct Contour {
    TierCandidates candidates;
    TierCandidates tier2_candidates;
    std::vector<Vote> votes;
  };

  std::shared_ptr<const Inventory> pops_;
  std::shared_ptr<const RangeTable> ranges_;
  Aggregate probes_;
  Policy policy_;
  Vetting vetting_;
  std::vector<AnycastResult> results_;  // In step with probes_.addresses.
  std::vector<Contour> contours_;
};

}  // namespace uptier
