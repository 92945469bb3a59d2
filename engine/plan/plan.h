// A *plan* gives the upper tiers of every origin and region. It is made from the measurements and
// the overrides.
//
//   auto measurements = std::make_shared<const Measurements>(pops, ranges, window.Summarize(now));
//   const Plan plan(measurements, {.hints = hints});
//   const Decision decision = plan.Decide({address, zone});
//   const Route route = RouteFrom(edge, decision.tiers, plan.measurements());
//
// A PoP is *out* if witnesses have found it down or isolated, if all its nodes in use are sick, or
// if the asking edge has a cut to it. The *usual* upper tiers are those that the rules give while
// no PoP is out.

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/latency/measurements.h"
#include "engine/latency/ranking.h"
#include "engine/plan/decision.h"
#include "engine/plan/eligibility.h"
#include "engine/plan/overrides.h"
#include "engine/plan/sticky_choices.h"
#include "model/deployment.h"
#include "model/named_origin.h"

namespace uptier {

class HubChooser;
class TierPicker;
struct Placement;

// One choice of upper tiers by measurement. sticky_choices.h says how `id` is formed. Must not
// outlive the plan.
struct Selection {
  OriginId id;
  std::vector<Candidate> ranking;         // The eligible PoPs, best first.
  SharedArray<ProbeSummary> round_trips;  // Empty unless the ranking is by these.
  uint16_t pool_fingerprint = 0;          // See StickyChoice::pool_fingerprint.
  // Set if the ranking is by first-byte timings: whether they place the backend.
  std::optional<bool> backend_placed;
};

// One version of the plan. Immutable, so readers keep theirs while the next is made. It holds the
// rules, not a list of answers: making one from existing measurements takes no longer for a million
// origins than for ten.
class Plan {
 public:
  Plan(std::shared_ptr<const Measurements> measurements, Overrides overrides, uint64_t version = 1);

  // Returns a plan with the same measurements and other overrides.
  Plan With(Overrides overrides, uint64_t version) const;

  uint64_t version() const { return version_; }
  const Measurements& measurements() const { return *measurements_; }
  const std::shared_ptr<const Measurements>& shared_measurements() const { return measurements_; }
  const Overrides& overrides() const { return *overrides_; }
  const Health& health() const { return *overrides_->health; }
  const Deployment& deployment() const { return *overrides_->deployment; }
  const Inventory& pops() const { return measurements_->pops(); }
  const Catalogue& catalogue() const { return measurements_->catalogue(); }

  // Returns the plan of `contour`. A plan answers for the home contour, and holds a plan for each
  // other contour, with that contour's own PoPs, votes and sticky choices. Such an inner plan may
  // be asked only about its own contour and edges.
  const Plan& In(ContourId contour) const {
    return contour == contour_ ? *this : *others_[contour - 1];
  }
  // Returns the plan of the contour that `edge` is in, or this plan for kNoPop.
  const Plan& For(PopId edge) const { return edge == kNoPop ? *this : In(pops().ContourOf(edge)); }
  const std::string& contour_name() const { return pops().ContourName(contour_); }
  const Vote& vote(RegionId region) const { return measurements_->vote(region, contour_); }
  bool alarmed() const { return health().alarmed.contains(contour_name()); }
  // Returns whether `pop` has nodes that are not drained, and all of them are sick.
  bool IsSick(PopId pop) const { return std::ranges::count(sick_, pop) > 0; }
  bool IsOut(PopId pop, PopId edge) const { return std::ranges::count(OutFor(edge), pop) > 0; }
  const StickyChoices& choices() const { return *choices_; }

  // Returns the usual hubs on the way to `upper_tier`. HubsOf, in hubs.h, applies them to an
  // origin.
  const HubsByEdge& HubsToward(PopId upper_tier) const;

  // Returns the decision for any origin, whether or not it is among Origins(). It takes no account
  // of any one edge's cuts, or of the cut-over.
  Decision Decide(const OriginId& origin) const { return DecideWithout(out_, origin); }

  // Returns the decision that `edge` is to follow, given its contour, the PoPs that it cannot
  // reach, and whether the origin is cut over there. `edge` may be kNoPop.
  Decision DecideAt(PopId edge, const OriginId& origin) const;

  // Returns the hand-picked parents of a named origin at `edge`, less those that are out of use.
  UpperTiers ParentsOf(const OriginId& origin, PopId edge) const;

  // Returns the id of `name`, which is an address or a registered hostname. A hostname implies its
  // zone.
  absl::StatusOr<OriginId> Identify(string_view name, string_view zone) const;

  // Returns the region's decision, without the PoPs that are out for `edge`.
  RegionDecision ForRegion(RegionId region, PopId edge = kNoPop) const;

  // Returns the region's decision as it would be with no failure.
  const RegionDecision& UsualForRegion(RegionId region) const { return regions_[region]; }

  // Returns, sorted: each probed address with no zone, each address again for each zone that has a
  // hint or timings for it, and each pinned or named origin.
  std::vector<OriginId> Origins() const;

  // Returns, sorted: Origins(), and AnyAddress() for no zone and for each zone that has changed a
  // setting. An edge that holds the decisions for these can route every request.
  std::vector<OriginId> Entries() const;

  // Returns, sorted, those of Entries() that are there whether or not they are probed, less the
  // named origins.
  std::vector<OriginId> DeclaredAddressEntries() const;

  // Returns whether Entries() has `origin`.
  bool Lists(const OriginId& origin) const;

  // Returns, sorted, the origins that `zone` has registered or hinted, or that a pin or a probe
  // names as the zone's.
  std::vector<OriginId> OriginsOf(const Zone& zone) const;

  // Returns whether the two plans share their measurements and sticky choices, and have the same
  // PoPs in use and the same region pins. An address with the same hint, pin and zone settings then
  // has the same decision in both, at every edge.
  bool HasTheRulesOf(const Plan& other) const;

  // These two call `visit` on the selections whose ranking is not empty, in a fixed order: those of
  // one element of the probes' addresses, and those of the pools.
  using SelectionVisitor = absl::FunctionRef<void(const Selection&)>;
  void ForEachSelectionOf(const ProbedAddress& probed, SelectionVisitor visit) const;
  void ForEachPoolSelection(SelectionVisitor visit) const;
  // Returns the selection with this id. If the id is a hostname, it must be registered.
  Selection SelectionFor(const OriginId& id) const;

  // Returns the id of the selection that gave `decision` its primary, or nullopt if none did.
  std::optional<OriginId> SelectionBehind(const Decision& decision) const;
  // Returns the selection's sticky choice, which is empty if there is none, or if the pool's
  // members have changed since it was made.
  StickyChoice StickyChoiceOf(const OriginId& selection) const;

  // Returns whether `pop` is eligible, and is out for no edge.
  bool ServesEveryEdge(PopId pop) const;

  // Returns the eligibility for an origin that any PoP can reach. PoPs that are out stay eligible
  // in it, so that a failure changes no sticky choice.
  Eligibility general() const { return Given(ineligible_); }
  // Returns this contour's eligibility with `ineligible`, indexed by PoP, in place of the plan's
  // own reasons. The result refers to `ineligible`.
  Eligibility Given(const std::vector<Ineligibility>& ineligible) const {
    return {pops(), contour_, ineligible};
  }

 private:
  using Rules = absl::FunctionRef<Basis(TierPicker&)>;

  Plan(std::shared_ptr<const Measurements> measurements, std::shared_ptr<const Overrides> overrides,
       uint64_t version, ContourId contour);

  // Returns the addresses that have a hint or a pin, in no order.
  std::vector<OriginId> HintedAndPinnedAddresses() const;
  // Returns AnyAddress() for no zone, and for each zone that has changed a setting, sorted.
  std::vector<OriginId> DefaultEntries() const;
  Selection SelectionFor(OriginId id, const AddressFacts& facts) const;

  // Returns the PoPs that are out for `edge`.
  std::span<const PopId> OutFor(PopId edge) const;
  Decision DecideWithout(std::span<const PopId> out, const OriginId& origin) const;
  Decision DecideNamed(std::span<const PopId> out, const NamedOrigin& origin) const;

  // Applies the steps that every origin goes through: its zone's settings, its pin,
  // `offer_by_rules`, and then FailOver.
  Decision DecideByRules(const OriginId& origin, const AddressFacts& facts, RegionId declared,
                         const Pin& pin, const Eligibility& eligibility, std::span<const PopId> out,
                         Rules offer_by_rules) const;

  // Returns the upper tiers that replace `usual`, or nullopt if none of its PoPs is out. A PoP that
  // is not out stays, since its cache is warm, and the rules fill the gap.
  std::optional<UpperTiers> FailOver(const UpperTiers& usual, const Eligibility& eligibility,
                                     std::span<const PopId> out, Rules offer_by_rules) const;
  // Returns whether every placed address, taken alone, would get the same primary.
  bool MembersAgree(std::span<const Placement> placements, const Eligibility& eligibility) const;
  // Offers the region's pin, its sticky choice, its vote and its geography. Returns the basis.
  Basis OfferRegion(RegionId region, TierPicker& picker) const;
  // Offers PoPs by the rules that come after a pin, in their order. Returns the basis.
  Basis OfferByRules(const AddressFacts& facts, RegionId hinted, TierPicker& picker) const;

  std::shared_ptr<const Measurements> measurements_;
  std::shared_ptr<const Overrides> overrides_;
  uint64_t version_;
  ContourId contour_;
  std::shared_ptr<const StickyChoices> choices_;
  std::vector<PopId> sick_;
  std::vector<PopId> out_;  // The PoPs that are out for every edge.
  // For each edge that has cuts: `out_`, and the PoPs that it is cut from.
  std::map<PopId, std::vector<PopId>> out_for_edges_;
  // The plans of the other contours. Empty in those plans themselves.
  std::vector<std::shared_ptr<const Plan>> others_;
  std::vector<Ineligibility> ineligible_;  // For each PoP, whatever the origin.
  std::vector<RegionDecision> regions_;
  std::shared_ptr<HubChooser> hubs_;
};

}  // namespace uptier
