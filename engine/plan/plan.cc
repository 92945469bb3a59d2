#include "engine/plan/plan.h"

#include <algorithm>

#include "engine/latency/ranking.h"
#include "engine/plan/hubs.h"
#include "engine/plan/picker.h"

namespace uptier {

namespace {

// Returns whether the probes of a unicast address put it somewhere other than the hinted region.
bool ProbesContradict(const Decision& hinted, const AddressFacts& facts,
                      const Measurements& measurements, ContourId contour) {
  if (!facts.placed_by_round_trips()) return false;
  const Policy& policy = measurements.policy();
  std::vector<Candidate> ranking = Rank(facts.summaries, measurements.pops(), policy);
  std::erase_if(
      ranking, [&](const Candidate& c) { return measurements.pops().ContourOf(c.pop) != contour; });
  const auto chosen = std::ranges::find(ranking, hinted.tiers.primary, &Candidate::pop);
  if (chosen != ranking.end() &&
      chosen->cost_ms > ranking.front().cost_ms + policy.hint_tolerance_ms) {
    return true;
  }
  const std::optional<Location>& place = measurements.catalogue()[hinted.region].location;
  const auto excludes_region = [&](const Disc& disc) {
    return place && disc.centre().KmTo(*place) > disc.radius_km() + policy.hint_tolerance_km;
  };
  return std::ranges::any_of(
      Discs(facts.summaries, measurements.pops(), measurements.vetting().is_suspect),
      excludes_region);
}

}  // namespace

Plan::Plan(std::shared_ptr<const Measurements> measurements, Overrides overrides, uint64_t version)
    : Plan(std::move(measurements), std::make_shared<const Overrides>(std::move(overrides)),
           version, kHomeContour) {
  for (ContourId contour = kHomeContour + 1; contour < pops().contours(); ++contour) {
    others_.emplace_back(new Plan(measurements_, overrides_, version_, contour));
  }
}

Plan::Plan(std::shared_ptr<const Measurements> measurements,
           std::shared_ptr<const Overrides> overrides, uint64_t version, ContourId contour)
    : measurements_(std::move(measurements)),
      overrides_(std::move(overrides)),
      version_(version),
      contour_(contour),
      choices_(overrides_->choices),
      ineligible_(pops().size(),
                  deployment().nodes.empty() ? Ineligibility::kNone : Ineligibility::kNoNode),
      hubs_(std::make_shared<HubChooser>()) {
  if (contour_ != kHomeContour) {
    const auto own = choices_->contours.find(contour_name());
    choices_ =
        own == choices_->contours.end() ? std::make_shared<const StickyChoices>() : own->second;
  }
  std::vector<bool> has_well_node(pops().size());
  for (const auto& [name, node] : deployment().nodes) {
    if (node.drained) continue;
    const PopId pop = pops().Find(node.pop);
    ineligible_[pop] = Ineligibility::kNone;
    if (health().sick_nodes.contains(name)) {
      sick_.push_back(pop);
    } else {
      has_well_node[pop] = true;
    }
  }
  std::erase_if(sick_, [&](PopId pop) { return has_well_node[pop]; });
  out_ = sick_;
  for (const auto& [name, outage] : health().pops) {
    const PopId pop = pops().Find(name);
    if (pop != kNoPop && outage == Outage::kUnproven) ineligible_[pop] = Ineligibility::kUnproven;
    if (pop != kNoPop && outage != Outage::kUnproven) out_.push_back(pop);
  }
  for (const auto& [edge, upper_tier] : health().cuts) {
    out_for_edges_.try_emplace(pops().Find(edge), out_)
        .first->second.push_back(pops().Find(upper_tier));
  }
  out_for_edges_.erase(kNoPop);
  for (auto& [edge, out] : out_for_edges_) std::erase(out, kNoPop);
  for (const PopId pop : overrides_->down) ineligible_[pop] = Ineligibility::kDown;
  for (RegionId region = 0; region < catalogue().size(); ++region) {
    TierPicker picker(*measurements_, general());
    const Basis basis = OfferRegion(region, picker);
    regions_.push_back({basis, std::move(picker).Finish()});
  }
}

Plan Plan::With(Overrides overrides, uint64_t version) const {
  Plan next(measurements_, std::move(overrides), version);
  if (next.HasTheRulesOf(*this)) next.hubs_ = hubs_;
  return next;
}

const HubsByEdge& Plan::HubsToward(PopId upper_tier) const {
  return hubs_->Current(For(upper_tier), upper_tier);
}

Basis Plan::OfferRegion(RegionId region, TierPicker& picker) const {
  if (const auto pin = overrides_->region_pins.find(catalogue()[region].name);
      pin != overrides_->region_pins.end()) {
    picker.Offer(pin->second);
  }
  const bool pinned = picker.has_primary();
  const StickyChoice choice = choices_->OfRegion(catalogue()[region].name);
  picker.Offer(Pin{choice.primary, choice.fallback});
  const Basis basis = picker.OfferRegion(region);
  return pinned ? Basis::kPin : basis;
}

std::span<const PopId> Plan::OutFor(PopId edge) const {
  const auto own = out_for_edges_.find(edge);
  return own == out_for_edges_.end() ? out_ : own->second;
}

bool Plan::ServesEveryEdge(PopId pop) const {
  const auto is_cut_from = [&](const auto& edge) {
    return std::ranges::count(edge.second, pop) > 0;
  };
  return general().Without(out_).Allows(pop) && std::ranges::none_of(out_for_edges_, is_cut_from);
}

std::optional<UpperTiers> Plan::FailOver(const UpperTiers& usual, const Eligibility& eligibility,
                                         std::span<const PopId> out, Rules offer_by_rules) const {
  if (std::ranges::none_of(out, [&](PopId pop) { return usual.Has(pop); })) return std::nullopt;
  TierPicker picker(*measurements_, eligibility.Without(out));
  picker.Offer(Pin{usual.primary, usual.fallback});
  if (usual.spread.empty()) offer_by_rules(picker);
  return std::move(picker).Finish();
}

RegionDecision Plan::ForRegion(RegionId region, PopId edge) const {
  if (const Plan& own = For(edge); &own != this) return own.ForRegion(region, edge);
  const auto offer = [&](TierPicker& picker) { return OfferRegion(region, picker); };
  const RegionDecision& usual = regions_[region];
  return {usual.basis, FailOver(usual.tiers, general(), OutFor(edge), offer).value_or(usual.tiers)};
}

Basis Plan::OfferByRules(const AddressFacts& facts, RegionId hinted, TierPicker& picker) const {
  if (hinted != kNoRegion) {
    OfferRegion(hinted, picker);
    return Basis::kHint;
  }
  picker.Offer(StickyChoiceOf(SelectionIdOf(facts)), measurements_->CandidatesFor(facts));
  const bool by_probes = picker.has_primary();
  if (facts.hides_its_backend()) return by_probes ? Basis::kBackendProbe : Basis::kSpread;
  if (facts.region() != kNoRegion) OfferRegion(facts.region(), picker);
  if (by_probes) return Basis::kProbe;
  return facts.region() == kNoRegion ? Basis::kSpread : Basis::kRange;
}

Decision Plan::DecideByRules(const OriginId& origin, const AddressFacts& facts, RegionId declared,
                             const Pin& pin, const Eligibility& eligibility,
                             std::span<const PopId> out, Rules offer_by_rules) const {
  const ZoneSettings zone_settings = overrides_->SettingsOf(origin.zone);
  Decision decision = {.origin = origin,
                       .basis = Basis::kDirect,
                       .region = declared == kNoRegion ? facts.region() : declared,
                       .evidence = origin.address,
                       .anycast = facts.anycast,
                       .front_door = facts.front_door()};
  if (!zone_settings.tiered_caching) return decision;

  TierPicker picker(*measurements_, eligibility);
  if (zone_settings.smart_topology) {
    picker.Offer(pin);
    const bool pinned = picker.has_primary();
    const Basis next_rule = offer_by_rules(picker);  // Completes a pin's fallback.
    decision.basis = pinned ? Basis::kPin : next_rule;
  } else {
    decision.basis = Basis::kSpread;
    decision.spread_by_choice = true;
  }
  decision.tiers = std::move(picker).Finish();
  decision.hint_contradicted =
      decision.basis == Basis::kHint && ProbesContradict(decision, facts, *measurements_, contour_);
  if (std::optional<UpperTiers> others =
          FailOver(decision.tiers, eligibility, out, offer_by_rules)) {
    decision.usual = std::exchange(decision.tiers, *std::move(others));
  }
  return decision;
}

Decision Plan::DecideWithout(std::span<const PopId> out, const OriginId& origin) const {
  if (const NamedOrigin* named = origin.named() ? overrides_->origins.Find(origin) : nullptr) {
    return DecideNamed(out, *named);
  }
  const AddressFacts facts = choices_->Apply(measurements_->About(origin.address, origin.zone));
  const RegionId hinted = catalogue().Find(overrides_->hints.Find(origin));
  return DecideByRules(origin, facts, hinted, overrides_->origin_pins.For(origin, pops()),
                       general().For(origin.address, facts.summaries), out,
                       [&](TierPicker& picker) { return OfferByRules(facts, hinted, picker); });
}

bool Plan::HasTheRulesOf(const Plan& other) const {
  const auto rules = [](const Plan& plan) {
    return std::tie(plan.measurements_, plan.overrides_->choices, plan.overrides_->region_pins,
                    plan.ineligible_, plan.out_, plan.out_for_edges_);
  };
  return rules(*this) == rules(other);
}

}  // namespace uptier
