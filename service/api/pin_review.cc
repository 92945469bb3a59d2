#include "service/api/pin_review.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "engine/plan/pool.h"
#include "report/phrases.h"

namespace uptier::api {
namespace {

constexpr char kPinnedPopIsGone[] = "the pinned primary has left the inventory";

// Returns why a rule that comes before pins has decided, or "" if none has.
string_view WhyOverruled(const Decision& decision) {
  if (decision.basis == Basis::kDirect) return "its zone has turned tiered caching off";
  if (decision.spread_by_choice) return "its zone has turned smart topology off";
  if (decision.basis == Basis::kRefused) return "it has no copy in that PoP's sealed contour";
  return "";
}

// Returns why the pin's PoPs are not the upper tiers, or "" if they are.
std::string WhyPassedOver(const uptier::Pin& pin, const UpperTiers& tiers,
                          const Eligibility& eligibility, const Plan& plan) {
  const auto cause = [&](PopId pop) {
    const Ineligibility why = plan.IsOut(pop, kNoPop) && eligibility.Allows(pop)
                                  ? Ineligibility::kOut
                                  : eligibility.WhyIneligible(pop);
    return absl::StrCat(plan.pops().NameOf(pop), " ",
                        why == Ineligibility::kNone ? "cannot serve it" : Describe(why));
  };
  if (tiers.primary != pin.primary)
    return cause(pin.primary) + ", so it is not the primary for now";
  if (pin.fallback != kNoPop && tiers.fallback != pin.fallback)
    return cause(pin.fallback) + ", so it is not the fallback for now";
  return "";
}

}  // namespace

bool PinReview::IsKnown(const Zone& zone) {
  const auto [entry, is_new] = known_.try_emplace(zone);
  if (!is_new) return entry->second;
  const Overrides& overrides = plan_.overrides();
  const auto names_zone = [&](const ProbedAddress& probed) {
    return probed.UseBy(zone) != nullptr;
  };
  entry->second = !overrides.hints.InZone(zone).empty() || overrides.zone_settings.contains(zone) ||
                  !overrides.origins.IdsIn(zone).empty() ||
                  std::ranges::any_of(plan_.measurements().probes().addresses, names_zone);
  return entry->second;
}

std::string PinReview::OfOrigin(const OriginId& origin) {
  const NamedPin& named = plan_.overrides().origin_pins.Of(origin);
  if (named.empty()) return "";
  const uptier::Pin pin = named.In(plan_.pops());
  if (pin.primary == kNoPop) return kPinnedPopIsGone;
  if (origin.named() && plan_.overrides().origins.Find(origin) == nullptr)
    return "the hostname is no longer registered";
  if (!origin.named() && !origin.zone.empty() && !IsKnown(origin.zone)) {
    return absl::StrCat(
        "zone ", Quote(origin.zone.name()),
        " has no origin, hint, setting or probe, so check its name: the pin applies "
        "in no other zone");
  }

  // A pin holds only in the contour of its PoPs.
  const Plan& own = plan_.For(pin.primary);
  const Decision decision = own.Decide(origin);
  if (const string_view why = WhyOverruled(decision); !why.empty())
    return absl::StrCat(why, ", which comes before a pin");
  const AddressFacts facts = own.measurements().About(decision.evidence, origin.zone);
  const Eligibility eligibility = own.general().For(decision.evidence, facts.summaries);
  if (std::string why = WhyPassedOver(pin, decision.tiers, eligibility, own); !why.empty())
    return why;
  if (own.DecideAt(kNoPop, origin).basis == Basis::kParent)
    return "edges that are not cut over keep its hand-picked parents";
  return "";
}

std::string PinReview::OfRegion(const std::string& region) const {
  const auto found = plan_.overrides().region_pins.find(region);
  if (found == plan_.overrides().region_pins.end()) return "";
  const uptier::Pin& pin = found->second;
  if (pin.primary == kNoPop) return kPinnedPopIsGone;
  const RegionId id = plan_.catalogue().Find(region);
  if (id == kNoRegion) return "the region is no longer known";
  const Plan& own = plan_.For(pin.primary);
  return WhyPassedOver(pin, own.ForRegion(id).tiers, own.general(), own);
}

std::optional<OriginId> PinReview::HolderFor(const OriginId& origin) const {
  std::vector<OriginId> holders = {origin};
  if (!origin.named()) {
    holders.push_back({origin.address});
  } else if (const NamedOrigin* named = plan_.overrides().origins.Find(origin)) {
    for (const Placement& placement :
         Placements(*named, named->GroupFor(plan_.contour_name()), plan_.measurements(),
                    plan_.overrides().hints, plan_.choices())) {
      holders.push_back({placement.server.address, origin.zone});
      holders.push_back({placement.server.address});
    }
  }
  for (const OriginId& holder : holders) {
    if (!plan_.overrides().origin_pins.Of(holder).empty()) return holder;
  }
  return std::nullopt;
}

}  // namespace uptier::api
