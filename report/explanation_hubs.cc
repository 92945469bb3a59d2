// What an explanation says about the regional tier.

#include <map>

#include "absl/strings/str_format.h"
#include "base/text.h"
#include "engine/plan/hubs.h"
#include "report/explanation_sections.h"
#include "report/phrases.h"

namespace uptier {
namespace {

constexpr size_t kMostEdgesNamed = 8;

std::string Hits(const HubDecision& hubs) {
  return absl::StrFormat("%s of %s", WithCommas(static_cast<int64_t>(hubs.counted.hits)),
                         Count(hubs.counted.requests, "request"));
}

std::string Payback(const HubDecision& hubs) {
  return absl::StrFormat(
      "A hit there saves %s and a miss adds %s, so the hub pays from %.0f%% hits.",
      Ms(hubs.path.saving_ms()), Ms(hubs.path.detour_ms()), 100 * hubs.path.break_even());
}

std::string WhyThisHub(PopId edge, const HubDecision& hubs, PopId upper_tier, const Plan& plan) {
  const Inventory& pops = plan.pops();
  const bool is_probed = plan.measurements().probes().Between(edge, hubs.hub) != nullptr;
  return absl::StrCat(
      pops.NameOf(edge), " asks the hub ", pops.NameOf(hubs.hub), " first",
      hubs.via.size() > 1 ? absl::StrCat(", with ", pops.NameOf(hubs.via[1]), " as its fallback")
                          : "",
      ". By ", is_probed ? "probes" : "distance", " it is ", Ms(hubs.path.to_hub_ms),
      " away, where ", pops.NameOf(upper_tier), " is ", Ms(hubs.path.direct_ms), ". ",
      Payback(hubs),
      hubs.counted.requests == 0 ? "" : absl::StrCat(" It has answered ", Hits(hubs), " lately."));
}

std::string WhyAHub(PopId hub, const Decision& decision, const Plan& plan) {
  std::vector<PopId> edges;
  for (const auto& [edge, choice] : plan.HubsToward(decision.tiers.primary)) {
    if (choice.primary == hub && edge != hub) edges.push_back(edge);
  }
  return absl::StrCat(
      plan.pops().NameOf(hub), " is the hub for ",
      SomeOf(Names(edges, plan.pops()), kMostEdgesNamed),
      ". Of the tier 1 PoPs near them and on their way, it was chosen for saving most, ",
      plan.overrides().choices->demand.by_edge.empty()
          ? "with every edge counted alike until there is traffic."
          : "with each edge weighed by its misses.");
}

std::string ReasonAt(PopId edge, const HubDecision& hubs, const Decision& decision,
                     const Plan& plan) {
  const string_view name = plan.pops().NameOf(edge);
  const string_view hub = plan.pops().NameOf(hubs.hub);
  switch (hubs.verdict) {
    case HubVerdict::kOff:
      break;
    case HubVerdict::kNearEnough:
      return absl::StrCat(name, " needs no hub, since it is an upper tier or is near the primary.");
    case HubVerdict::kNoneSuits:
      return absl::StrCat(name,
                          " has no hub. That takes another tier 1 PoP that is in use, has the "
                          "module, is near it, and is on its way to the primary.");
    case HubVerdict::kUnavailable:
      return absl::StrCat(name, " passes over its hub ", hub,
                          ", which is down, cannot reach the primary, or is not cut over.");
    case HubVerdict::kDropped:
      return absl::StrCat(name, " passes over its hub ", hub, ", whose cache answered only ",
                          Hits(hubs), " for this origin. ", Payback(hubs),
                          " It is tried again within 3 hours.");
    case HubVerdict::kIsHub:
      return WhyAHub(edge, decision, plan);
    case HubVerdict::kUsesHub:
      return WhyThisHub(edge, hubs, decision.tiers.primary, plan);
  }
  return "";
}

}  // namespace

Paragraphs HubReasons(const Explanation& why, const Plan& plan, PopId edge) {
  const Decision& decision = why.in_effect;
  if (!plan.overrides().SettingsOf(decision.origin.zone).regional_tier) return {};
  if (decision.tiers.primary == kNoPop || decision.basis == Basis::kParent)
    return {
        "No hub is used, since that takes one upper tier that uptier has chosen for every edge."};
  Paragraphs reasons;
  if (edge != kNoPop) {
    const HubDecision hubs = HubsOf(edge, decision, plan);
    reasons = {ReasonAt(edge, hubs, decision, plan)};
    if (hubs.verdict == HubVerdict::kUsesHub &&
        plan.HubsToward(decision.tiers.primary).at(edge).primary == hubs.hub)
      reasons.push_back(WhyAHub(hubs.hub, decision, plan));
    return reasons;
  }
  for (const auto& [each, choice] : plan.HubsToward(decision.tiers.primary)) {
    const Decision own = plan.DecideAt(each, decision.origin);
    if (const HubDecision hubs = HubsOf(each, own, plan); hubs.verdict != HubVerdict::kOff)
      reasons.push_back(ReasonAt(each, hubs, own, plan));
  }
  if (reasons.empty())
    reasons = {"No hub is used, since no far edge has a tier 1 PoP near it and on its way."};
  return reasons;
}

}  // namespace uptier
