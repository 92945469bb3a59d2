// The *measurements* are all that follows from the probes, the inventory and the ranges, before any
// hint, pin or other override is applied.
//
//   const Measurements measurements(pops, ranges, window.Summarize(now));
//   const AddressFacts facts = measurements.About(address, zone);
//   const std::vector<Candidate> ranking = measurements.RankingOf(facts);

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
  SharedArray<ProbeSummary>
      summaries;  // Unpacked for these facts, so they end with their last copy.
  AnycastResult anycast;
  const Range* range = nullptr;
  uint32_t older_by = 0;  // How many seconds older the samples are than their summaries say.

  // The first-byte timings and what they show. Set only if hides_its_backend().
  const Timings* timings = nullptr;
  BackendResult backend;
  // Whether the timings choose the upper tiers. It follows `backend`, except while a sticky choice
  // holds a change back: see StickyChoices::Apply.
  bool placed_by_timings = false;

  RegionId region() const { return range == nullptr ? kNoRegion : range->region; }
  bool front_door() const { return range != nullptr && range->front_door(); }

  // Returns whether a round trip to the address measures the nearest front end, and not the server
  // behind it.
  bool hides_its_backend() const { return anycast.verdict == Anycast::kYes || front_door(); }

  // Returns whether the address's own round trips may choose its upper tiers. Only such an address
  // votes in its region.
  bool placed_by_round_trips() const { return summaries.size() >= 2 && !hides_its_backend(); }
};

// Returns the id of the selection that ranks PoPs for this address. See sticky_choices.h.
inline OriginId SelectionIdOf(const AddressFacts& facts) {
  return {facts.address, facts.timings != nullptr ? facts.timings->zone : Zone()};
}

// The measurements of one round. Constructing them is the expensive part of planning: it vets the
// PoPs, checks every address for anycast, and counts every region's vote. Immutable, so plans and
// threads share one freely.
class Measurements {
 public:
  // The PoP ids in `probes` are those of `pops`. `earlier` changes no result, and need not outlive
  // the call: what still holds in it is not worked out again.
  Measurements(std::shared_ptr<const Inventory> pops, std::shared_ptr<const RangeTable> ranges,
               Aggregate probes, const Policy& policy = {}, const Measurements* earlier = nullptr);

  const Inventory& pops() const { return *pops_; }
  const std::shared_ptr<const Inventory>& shared_pops() const { return pops_; }
  const RangeTable& ranges() const { return *ranges_; }
  const std::shared_ptr<const RangeTable>& shared_ranges() const { return ranges_; }
  const Catalogue& catalogue() const { return ranges_->catalogue(); }
  const Aggregate& probes() const { return probes_; }
  const Policy& policy() const { return policy_; }
  const Vetting& vetting() const { return vetting_; }

  // Returns the PoP's location, or nullopt if it has none or is mislocated (see Suspect). Use this
  // for any choice by geography, and not the inventory's.
  const std::optional<Location>& LocationOf(PopId pop) const { return locations_[pop]; }

  const Vote& vote(RegionId region, ContourId contour) const {
    return contours_[contour].votes[region];
  }

  // Returns whether the region's ranges have a probed address.
  bool HasProbedAddress(RegionId region) const { return probed_regions_[region]; }

  // Returns the contour's tier 1 PoPs.
  const TierCandidates& candidates(ContourId contour) const {
    return contours_[contour].candidates;
  }
  // Returns the tier 2 PoPs that stand in when no tier 1 PoP is eligible. Only a named contour has
  // any.
  const TierCandidates& tier2_candidates(ContourId contour) const {
    return contours_[contour].tier2_candidates;
  }

  // Returns the facts about any address, probed or not. `zone` chooses whose timings are used.
  AddressFacts About(IpAddress address, const Zone& zone = {}) const;
  // Like the other overload, with no search. `probed` must be an element of probes().addresses.
  AddressFacts About(const ProbedAddress& probed, const Zone& zone = {}) const;

  // Returns About(probed).anycast.verdict, and unpacks nothing.
  Anycast AnycastOf(const ProbedAddress& probed) const { return VerdictOn(probed).anycast; }

  // Returns true only if the facts about an address are those that `earlier` has about it, but for
  // their age, and include no timings. It unpacks nothing. `was` and `is` are as About takes them.
  bool HasTheFactsOf(const Measurements& earlier, const ProbedAddress& was,
                     const ProbedAddress& is) const {
    return pops_ == earlier.pops_ && ranges_ == earlier.ranges_ &&
           is.summaries.IsSharedWith(was.summaries) && is.timings.empty() && was.timings.empty() &&
           VerdictOn(is) == earlier.VerdictOn(was);
  }

  // Returns the anycast instances of `address`, or none unless it is anycast.
  std::vector<AnycastInstance> InstancesOf(IpAddress address) const;

  // Returns the PoPs of tier 1 and 2, best first: by round trips if those place the address, or by
  // first-byte timings if those place its backend. Otherwise returns none.
  std::vector<Candidate> RankingOf(const AddressFacts& facts) const;

  // Like RankingOf, but in no particular order, which saves a sort.
  std::vector<Candidate> CandidatesFor(const AddressFacts& facts) const;

 private:
  struct Contour {
    TierCandidates candidates;
    TierCandidates tier2_candidates;
    std::vector<Vote> votes;
  };

  // An AnycastResult in a fifth of the room. Its proof follows from the two PoPs.
  struct Verdict {
    Anycast anycast = Anycast::kUnknown;
    uint16_t vantage_points = 0;
    uint16_t instances = 0;
    PopId proof_a = kNoPop;
    PopId proof_b = kNoPop;

    bool operator==(const Verdict&) const = default;
  };

  const Verdict& VerdictOn(const ProbedAddress& probed) const {
    return verdicts_[&probed - probes_.addresses.data()];
  }

  void CheckAddresses(const Measurements* earlier);
  // Returns, for each region, the addresses that may vote there. Also fills `probed_regions_`.
  std::vector<std::vector<const ProbedAddress*>> SortIntoRegions();

  std::shared_ptr<const Inventory> pops_;
  std::shared_ptr<const RangeTable> ranges_;
  Aggregate probes_;
  Policy policy_;
  Vetting vetting_;
  std::vector<std::optional<Location>> locations_;  // For each PoP.
  std::vector<bool> probed_regions_;
  std::vector<Verdict> verdicts_;  // One for each of probes_.addresses.
  std::vector<Contour> contours_;
};

}  // namespace uptier
