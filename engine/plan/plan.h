// The engine's answer to "where does a miss go?".
//
//   auto survey = std::make_shared<const Measurements>(pops, ranges, window.Summarize(now));
//   const Plan plan(survey, {.hints = hints});
//   const Decision decision = plan.Decide({address, zone});
//   const Route route = RouteFrom(edge, decision.tiers, plan.survey());

#pragma once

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

class TierPicker;
struct Placement;

// A choice by measurement, as sticky_choices.h names it. It must not outlive the plan.
struct Selection {
  OriginId id;
  std::vector<Candidate> ranking;             // Of the PoPs that can serve.
  std::span<const ProbeSummary> round_trips;  // Empty unless the ranking is by these.
  uint16_t pool_fingerprint = 0;
};

// Immutable, so readers keep theirs while the next is made. It holds the rules, not a list of
// answers: making one from an existing survey takes no longer for a million origins than for ten.
class Plan {
 public:
  Plan(std::shared_ptr<const Measurements> measurements, Overrides overrides, uint64_t version = 1);

  // The same survey under other directives.
  Plan With(Overrides overrides, uint64_t version) const {
    return {measurements_, std::move(overrides), version};
  }

  uint64_t version() const { return version_; }
  const Measurements& measurements() const { return *measurements_; }
  const Overrides& overrides() const { return *overrides_; }
  const Health& health() const { return *overrides_->health; }
  const Deployment& deployment() const { return *overrides_->deployment; }
  const Inventory& pops() const { return measurements_->pops(); }
  const Catalogue& catalogue() const { return measurements_->catalogue(); }

  // A plan answers for the home contour, and holds one like itself for each of the others, whose
  // PoPs, votes and seats are their own. Those can be asked only about themselves.
  const Plan& In(ContourId contour) const {
    return contour == contour_ ? *this : *others_[contour - 1];
  }
  const Plan& For(PopId edge) const { return edge == kNoPop ? *this : In(pops().ContourOf(edge)); }
  const std::string& contour_name() const { return pops().ContourName(contour_); }
  const Vote& vote(RegionId region) const { return measurements_->vote(region, contour_); }
  bool alarmed() const { return health().alarmed.contains(contour_name()); }
  const StickyChoices& choices() const { return *choices_; }

  // Any origin has an answer, whether or not it is among Origins().
  Decision Decide(const OriginId& origin) const { return DecideWithout(out_, origin); }

  // What `edge` is to do today, given its contour, the PoPs that it cannot reach, and whether the
  // origin is cut over there.
  Decision DecideAt(PopId edge, const OriginId& origin) const;

  // The hand-picked parents of a named origin, less those that are out of use.
  UpperTiers ParentsOf(const OriginId& origin, PopId edge) const;

  // Reads an address, or a hostname that is registered. A hostname implies its zone.
  absl::StatusOr<OriginId> Identify(string_view name, string_view zone) const;

  RegionDecision ForRegion(RegionId region, PopId edge = kNoPop) const;

  // As it would be with no failure.
  const RegionDecision& UsualForRegion(RegionId region) const { return regions_[region]; }

  // Each probed address with no zone, again for each zone that has a hint or timings for it, and
  // each pinned or named origin. Sorted.
  std::vector<OriginId> Origins() const;

  // Origins(), and AnyAddress() for no zone and for each zone that has turned a switch off. An edge
  // that holds these decisions can route every request. Sorted.
  std::vector<OriginId> Entries() const;

  // Whether Entries() has `origin`.
  bool Lists(const OriginId& origin) const;

  // The origins that a zone has registered or hinted, or that a pin or a probe names as its own.
  // Sorted.
  std::vector<OriginId> OriginsOf(const Zone& zone) const;

  // Each has a ranking. They come in a fixed order.
  void ForEachSelection(absl::FunctionRef<void(const Selection&)> visit) const;
  Selection SelectionFor(const OriginId& id) const;

  // The contest that gave the decision its primary, if one did.
  std::optional<OriginId> SelectionBehind(const Decision& decision) const;
  StickyChoice StickyChoiceOf(const OriginId& selection) const;

  // For an origin that any PoP can reach. Failures have no part in it, so that they unseat nobody.
  Eligibility general() const { return Given(ineligible_); }
  Eligibility Given(const std::vector<Ineligibility>& ineligible) const {
    return {pops(), contour_, ineligible};
  }

 private:
  using Rules = absl::FunctionRef<Basis(TierPicker&)>;

  Plan(std::shared_ptr<const Measurements> measurements, std::shared_ptr<const Overrides> overrides,
       uint64_t version, ContourId contour);

  // The PoPs that `edge` is not to ask.
  std::span<const PopId> OutFor(PopId edge) const;
  Decision DecideWithout(std::span<const PopId> out, const OriginId& origin) const;
  Decision DecideNamed(std::span<const PopId> out, const NamedOrigin& origin) const;

  // What every origin goes through: its zone's switches, its pin, `offer_by_rules`, and then
  // FailOver.
  Decision Settle(const OriginId& origin, const AddressFacts& facts, RegionId declared,
                  const Pin& pin, const Eligibility& eligibility, std::span<const PopId> out,
                  Rules offer_by_rules) const;

  // Nothing unless one of `usual` is out. The other keeps its cache, and the rules fill the gap.
  std::optional<UpperTiers> FailOver(const UpperTiers& usual, const Eligibility& eligibility,
                                     std::span<const PopId> out, Rules offer_by_rules) const;
  bool MembersAgree(std::span<const Placement> placements, const Eligibility& eligibility) const;
  Basis OfferRegion(RegionId region, TierPicker& picker) const;
  Basis OfferByRules(const AddressFacts& facts, RegionId hinted, TierPicker& picker) const;

  std::shared_ptr<const Measurements> measurements_;
  std::shared_ptr<const Overrides> overrides_;
  uint64_t version_;
  ContourId contour_;
  std::shared_ptr<const StickyChoices> choices_;
  std::vector<PopId> out_;                             // For every edge.
  std::map<PopId, std::vector<PopId>> out_for_edges_;  // For those with more.
  std::vector<std::shared_ptr<const Plan>> others_;
  std::vector<Ineligibility> ineligible_;  // For each PoP, whatever the origin.
  std::vector<RegionDecision> regions_;
};

}  // namespace uptier
