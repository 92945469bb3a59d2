#include "engine/plan/plan.h"

#include <algorithm>

#include "base/runs.h"
#include "engine/latency/ranking.h"
#include "engine/plan/picker.h"

namespace uptier {

namespace {

// True if the probes of a unicast address put it somewhere other than the hinted region.
bool ProbesContradict(const Decision& hinted, const AddressFacts& facts, const Survey& survey,
                      ContourId contour) {
  if (!facts.speaks_for_itself()) return false;
  const Policy& policy = survey.policy();
  std::vector<Candidate> ranking = Rank(facts.measurements, survey.pops(), policy);
  std::erase_if(ranking,
                [&](const Candidate& c) { return survey.pops().ContourOf(c.pop) != contour; });
  const auto chosen = std::ranges::find(ranking, hinted.tiers.primary, &Candidate::pop);
  if (chosen != ranking.end() &&
      chosen->cost_ms > ranking.front().cost_ms + policy.hint_tolerance_ms) {
    return true;
  }
  const std::optional<Location>& place = survey.catalogue()[hinted.region].location;
  const auto excludes_region = [&](const Disc& disc) {
    return place && disc.centre->KmTo(*place) > disc.radius_km() + policy.hint_tolerance_km;
  };
  return std::ranges::any_of(Discs(facts.measurements, survey.pops(), survey.vetting().is_suspect),
                             excludes_region);
}

}  // namespace

Plan::Plan(std::shared_ptr<const Survey> survey, Directives directives, uint64_t version)
    : Plan(std::move(survey), std::make_shared<const Directives>(std::move(directives)), version,
           kHomeContour) {
  for (ContourId contour = kHomeContour + 1; contour < pops().contours(); ++contour) {
    others_.emplace_back(new Plan(survey_, directives_, version_, contour));
  }
}

Plan::Plan(std::shared_ptr<const Survey> survey, std::shared_ptr<const Directives> directives,
           uint64_t version, ContourId contour)
    : survey_(std::move(survey)),
      directives_(std::move(directives)),
      version_(version),
      contour_(contour),
      seats_(directives_->seats),
      obstacles_(pops().size(), deployment().nodes.empty() ? Obstacle::kNone : Obstacle::kNoNode) {
  if (contour_ != kHomeContour) {
    const auto own = seats_->contours.find(contour_name());
    seats_ = own == seats_->contours.end() ? std::make_shared<const Seats>() : own->second;
  }
  for (const auto& [name, node] : deployment().nodes) {
    if (!node.drained) obstacles_[pops().Find(node.pop)] = Obstacle::kNone;
  }
  for (const auto& [name, outage] : health().pops) {
    const PopId pop = pops().Find(name);
    if (pop != kNoPop && outage == Outage::kUnproven) obstacles_[pop] = Obstacle::kUnproven;
    if (pop != kNoPop && outage != Outage::kUnproven) out_.push_back(pop);
  }
  for (const auto& [edge, upper_tier] : health().cuts) {
    out_for_edges_.try_emplace(pops().Find(edge), out_)
        .first->second.push_back(pops().Find(upper_tier));
  }
  out_for_edges_.erase(kNoPop);
  for (auto& [edge, out] : out_for_edges_) std::erase(out, kNoPop);
  for (const PopId pop : directives_->down) obstacles_[pop] = Obstacle::kDown;
  for (RegionId region = 0; region < catalogue().size(); ++region) {
    TierPicker picker(*survey_, general());
    const Basis basis = OfferRegion(region, picker);
    regions_.push_back({basis, std::move(picker).Finish()});
  }
}

Basis Plan::OfferRegion(RegionId region, TierPicker& picker) const {
  if (const auto pin = directives_->region_pins.find(catalogue()[region].name);
      pin != directives_->region_pins.end()) {
    picker.Offer(pin->second);
  }
  const bool pinned = picker.has_primary();
  const Seat seat = seats_->OfRegion(catalogue()[region].name);
  picker.Offer(Pin{seat.primary, seat.fallback});
  const Basis basis = picker.OfferRegion(region);
  return pinned ? Basis::kPin : basis;
}

std::span<const PopId> Plan::OutFor(PopId edge) const {
  const auto own = out_for_edges_.find(edge);
  return own == out_for_edges_.end() ? out_ : own->second;
}

std::optional<UpperTiers> Plan::FailOver(const UpperTiers& usual, const Eligibility& eligibility,
                                         std::span<const PopId> out, Rules offer_by_rules) const {
  if (std::ranges::none_of(out, [&](PopId pop) { return usual.Has(pop); })) return std::nullopt;
  TierPicker picker(*survey_, eligibility.Without(out));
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

// The rules that come after a pin, in their order.
Basis Plan::OfferByRules(const AddressFacts& facts, RegionId hinted, TierPicker& picker) const {
  if (hinted != kNoRegion) {
    OfferRegion(hinted, picker);
    return Basis::kHint;
  }
  picker.Offer(SeatOf(ContestOf(facts)), survey_->CandidatesFor(facts));
  const bool by_probes = picker.has_primary();
  if (facts.hides_its_backend()) return by_probes ? Basis::kBackendProbe : Basis::kSpread;
  if (facts.region() != kNoRegion) OfferRegion(facts.region(), picker);
  if (by_probes) return Basis::kProbe;
  return facts.region() == kNoRegion ? Basis::kSpread : Basis::kRange;
}

Decision Plan::Settle(const OriginId& origin, const AddressFacts& facts, RegionId declared,
                      const Pin& pin, const Eligibility& eligibility, std::span<const PopId> out,
                      Rules offer_by_rules) const {
  const ZoneSwitches switches = directives_->SwitchesOf(origin.zone);
  Decision decision = {.origin = origin,
                       .basis = Basis::kDirect,
                       .region = declared == kNoRegion ? facts.region() : declared,
                       .evidence = origin.address,
                       .anycast = facts.anycast,
                       .front_door = facts.front_door()};
  if (!switches.tiered_caching) return decision;

  TierPicker picker(*survey_, eligibility);
  if (switches.smart_topology) {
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
      decision.basis == Basis::kHint && ProbesContradict(decision, facts, *survey_, contour_);
  if (std::optional<UpperTiers> others =
          FailOver(decision.tiers, eligibility, out, offer_by_rules)) {
    decision.usual = std::exchange(decision.tiers, *std::move(others));
  }
  return decision;
}

Decision Plan::DecideWithout(std::span<const PopId> out, const OriginId& origin) const {
  if (const NamedOrigin* named = origin.named() ? directives_->origins.Find(origin) : nullptr) {
    return DecideNamed(out, *named);
  }
  const AddressFacts facts = survey_->About(origin.address, origin.zone);
  const RegionId hinted = catalogue().Find(directives_->hints.Find(origin));
  return Settle(origin, facts, hinted, directives_->PinOf(origin),
                general().For(origin.address, facts.measurements), out,
                [&](TierPicker& picker) { return OfferByRules(facts, hinted, picker); });
}

std::vector<OriginId> Plan::Origins() const {
  std::vector<OriginId> origins = directives_->origins.IdsIn({});
  directives_->hints.ForEach([&](const OriginId& origin, const std::string&) {
    if (!origin.named()) origins.push_back(origin);
  });
  for (const auto& [origin, pin] : directives_->origin_pins) {
    if (!origin.named()) origins.push_back(origin);
  }
  SortAndDeduplicate(origins);

  // These come in order, and may be millions.
  const auto others = std::ssize(origins);
  origins.reserve(origins.size() + survey_->probes().addresses.size());
  for (const ProbedAddress& probed : survey_->probes().addresses) {
    origins.push_back({probed.address});
    for (const ZoneUse& use : probed.zones) {
      if (use.timed) origins.push_back({probed.address, use.zone});
    }
  }
  std::inplace_merge(origins.begin(), origins.begin() + others, origins.end());
  origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
  return origins;
}

std::vector<OriginId> Plan::Entries() const {
  std::vector<OriginId> entries = Origins();
  const auto origins = std::ssize(entries);
  entries.push_back({AnyAddress()});
  for (const auto& [zone, switches] : directives_->switches)
    entries.push_back({AnyAddress(), zone});
  std::inplace_merge(entries.begin(), entries.begin() + origins, entries.end());
  return entries;
}

bool Plan::Lists(const OriginId& origin) const {
  if (origin.named()) return directives_->origins.Find(origin) != nullptr;
  if (origin.address == AnyAddress()) {
    return origin.zone.empty() || directives_->switches.contains(origin.zone);
  }
  if (!directives_->hints.Find(origin).empty() || directives_->origin_pins.contains(origin)) {
    return true;
  }
  const ProbedAddress* probed = survey_->probes().Find(origin.address);
  if (probed == nullptr || origin.zone.empty()) return probed != nullptr;
  const ZoneUse* use = probed->UseBy(origin.zone);
  return use != nullptr && use->timed;
}

std::vector<OriginId> Plan::OriginsOf(const Zone& zone) const {
  std::vector<OriginId> origins = directives_->origins.IdsIn(zone);
  for (const auto& [key, region] : directives_->hints.InZone(zone)) {
    if (!key.named()) origins.push_back({key.address, zone});
  }
  for (const auto& [origin, pin] : directives_->origin_pins) {
    if (origin.zone == zone && !origin.named()) origins.push_back({origin.address, zone});
  }
  for (const ProbedAddress& probed : survey_->probes().addresses) {
    if (probed.UseBy(zone) != nullptr) origins.push_back({probed.address, zone});
  }
  SortAndDeduplicate(origins);
  return origins;
}

}  // namespace uptier
