// The "Why" section of an explanation.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <iterator>
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/explanation_sections.h"
#include "report/phrases.h"

namespace uptier {
namespace {

std::string WhyProbesCannotDecide(const Explanation& why) {
  if (why.latencies.empty()) return "No PoP has probed it lately";
  if (why.latencies.size() == 1) return "Only one PoP has probed it";
  if (!why.latencies.front().summary.answered()) return "It answers no PoP's probes";
  return "The PoPs that reached it are out of use or may not be upper tiers";
}

std::string WhyProbed(const Explanation& why, const Plan& plan) {
  const PopLatency& best = *why.LatencyOf(why.decision.tiers.primary);
  const ProbeSummary& measured = best.summary;
  std::string text =
      absl::StrCat(Count(why.latencies.size(), "PoP"), " probed it. Of those that can serve it, ",
                   plan.pops().NameOf(measured.pop),
                   why.ranking.front().pop == measured.pop ? " does best" : " has it",
                   ", with a typical round trip of ", Ms(measured.typical_ms));
  if (measured.loss > 0) {
    absl::StrAppendFormat(&text, ", or %s with its %.0f%% loss counted", Ms(best.cost_ms),
                          100 * measured.loss);
  }
  return text + ".";
}

std::string WhyPooled(const Explanation& why, const Plan& plan) {
  const PopId primary = why.decision.tiers.primary;
  const bool is_best = !why.ranking.empty() && why.ranking.front().pop == primary;
  return absl::StrCat(
      "Its addresses are in different places. All share one upper tier, so that they share one "
      "cache. With each counted by its weight, ",
      plan.pops().NameOf(primary), is_best ? " does best." : " is the choice for now.");
}

std::string WhyHinted(const Explanation& why, const Plan& plan) {
  const Decision& decision = why.decision;
  std::string subject = "this origin";
  const auto hinted = std::ranges::find(why.placements, decision.region, &Placement::declared);
  if (hinted != why.placements.end() &&
      plan.catalogue().Find(plan.overrides().hints.Find(decision.origin)) != decision.region)
    subject = "its address " + hinted->server.address.ToString();
  return absl::StrCat("Zone ", decision.origin.zone.name(), " has a hint that ", subject, " is in ",
                      Describe(plan.catalogue()[decision.region]),
                      ", so it takes that region's upper tiers.");
}

std::string WhyThisRule(const Explanation& why, const Plan& plan) {
  const Decision& decision = why.decision;
  if (decision.basis == Basis::kRefused)
    return absl::StrCat("It has no copy in contour ", plan.contour_name(),
                        ", which may not cross its border.");
  if (decision.basis == Basis::kDirect) return "The zone has turned tiered caching off.";
  if (decision.spread_by_choice) return "The zone has turned smart topology off.";
  if (decision.basis == Basis::kParent)
    return "It is not cut over yet, so it keeps its hand-picked parents.";
  if (decision.basis == Basis::kPin) return "The operator pinned it.";
  if (decision.basis == Basis::kBackendProbe) {
    return "Its handshakes end at a front end, but uncached requests must reach the server behind, "
           "so the time to the first byte decides.";
  }
  if (decision.basis == Basis::kBucket) {
    return absl::StrCat(
        "It is a bucket in ", Describe(plan.catalogue()[decision.region]),
        ", so it takes that region's upper tiers, wherever its addresses seem to be.");
  }
  if (decision.basis == Basis::kPool) return WhyPooled(why, plan);
  if (decision.basis == Basis::kProbe) return WhyProbed(why, plan);
  if (decision.basis == Basis::kHint) return WhyHinted(why, plan);
  if (decision.basis == Basis::kRange) {
    return absl::StrCat(
        WhyProbesCannotDecide(why), ", but it lies in ", why.range->prefix.ToString(), " of ",
        Describe(plan.catalogue()[decision.region]), ", so it takes that region's upper tiers.");
  }
  const std::string cause =
      decision.anycast.proof || decision.front_door
          ? "Its round trips do not show where the server behind it is, and it has no hint"
          : absl::StrCat(WhyProbesCannotDecide(why), ", and no range file lists it");
  if (decision.tiers.none()) return absl::StrCat(cause, ". No tier 1 PoP is in use for it.");
  return absl::StrCat(cause,
                      ". One upper tier could be an ocean away from it, so each edge uses a "
                      "tier 1 PoP near itself.");
}

std::string HowRegionChose(const Explanation& why, const Plan& plan) {
  const Region& region = plan.catalogue()[why.decision.region];
  const PopId primary = why.region->tiers.primary;
  if (why.region->basis == Basis::kPin) return "The operator pinned the region's upper tiers.";
  if (why.region->basis == Basis::kVote) {
    double total = 0;
    for (const Tally& tally : why.vote->tallies) total += tally.weight;
    const Tally& winner = *std::ranges::find(why.vote->tallies, primary, &Tally::pop);
    return absl::StrFormat(
        "The region chose by vote. Its %s voted, and %s got %.0f%% of the weight.",
        Count(why.vote->ballots, "probed subnet"), plan.pops().NameOf(primary),
        total > 0 ? 100 * winner.weight / total : 0);
  }
  const size_t needed = plan.measurements().policy().min_ballots;
  const std::string no_vote =
      why.vote->ballots >= needed
          ? "No PoP in the region's vote can serve"
          : absl::StrCat("The region has ", Count(why.vote->ballots, "probed subnet"),
                         " and a vote needs ", needed);
  const std::optional<Location>& chosen =
      primary == kNoPop ? std::nullopt : plan.pops()[primary].location;
  if (region.location && chosen) {
    return absl::StrCat(no_vote, ", so it chose by geography: ", plan.pops().NameOf(primary),
                        " is the nearest usable tier 1 PoP, ", Km(region.location->KmTo(*chosen)),
                        " away.");
  }
  return absl::StrCat(
      no_vote, ", and ",
      region.location ? "no usable tier 1 PoP has trusted coordinates" : "its location is unknown",
      ", so its origins are spread.");
}

Paragraphs SamplesSetAside(const Explanation& why, const Inventory& pops) {
  std::vector<std::string> samples;
  for (const PopLatency& latency : why.latencies) {
    const ProbeSummary& summary = latency.summary;
    if (summary.set_aside_ms == 0) continue;
    samples.push_back(absl::StrCat(pops.NameOf(summary.pop), "'s ", Ms(summary.set_aside_ms),
                                   " (for ", Ms(summary.least_ms), ")"));
  }
  if (samples.empty()) return {};
  return {
      absl::StrCat("The anycast check set aside low round trips that no other sample supports: ",
                   JoinWithAnd(std::vector<string_view>(samples.begin(), samples.end())), ".")};
}

std::string InstancesText(const Explanation& why, const Inventory& pops) {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> places;
  places.reserve(why.instances.size());
  for (const AnycastInstance& instance : why.instances)
    places.push_back(absl::StrCat(Km(instance.radius_km), " of ", pops.NameOf(instance.pop)));
  return absl::StrCat("Its instances lie within ",
                      SomeOf({places.begin(), places.end()}, kMostShown), ".");
}

std::string AnycastVerdict(const Explanation& why, const Plan& plan) {
  const AnycastResult& result = why.decision.anycast;
  if (result.proof) {
    return absl::StrCat("It is anycast, and answers from at least ", result.instances, " places. ",
                        Describe(*result.proof, "it", plan.pops()));
  }
  if (result.verdict == Anycast::kNo) {
    return absl::StrCat("Probes show no sign of anycast: one place fits the round trips of ",
                        Count(result.vantage_points, "located PoP"), ".");
  }
  return "Whether it is anycast is unknown: that takes answers at two PoPs with trusted locations.";
}

}  // namespace

Paragraphs Reasons(const Explanation& why, const Plan& plan) {
  Paragraphs reasons = {WhyThisRule(why, plan)};
  if (why.decision.basis == Basis::kRefused) return reasons;
  if (!plan.contour_name().empty()) {
    reasons.push_back(absl::StrCat("Only the PoPs of contour ", plan.contour_name(),
                                   " can be chosen, and only they vote."));
  }
  if (why.pin_passed_over) {
    reasons.emplace_back("The operator pinned it, but no pinned PoP can serve it.");
  }
  if (why.region != nullptr) reasons.push_back(HowRegionChose(why, plan));
  if (why.region != nullptr && why.region->basis == Basis::kVote) {
    const PopId uncapped = std::ranges::max(why.vote->tallies, {}, &Tally::uncapped_weight).pop;
    if (uncapped != why.vote->tallies.front().pop) {
      reasons.push_back(absl::StrCat(
          plan.pops().NameOf(uncapped),
          " would have won, but its ballots are mostly one zone's, whose share is capped."));
    }
  }
  for (const PopId pop : why.mislocated) {
    reasons.push_back(
        absl::StrCat(plan.pops().NameOf(pop),
                     " is listed as nearer, but its round trips are too short for its "
                     "coordinates. They are taken to be false, so it wins nothing by geography."));
  }
  for (const auto& [pop, ineligibility] : why.passed_over) {
    reasons.push_back(absl::StrCat("The region prefers ", plan.pops().NameOf(pop),
                                   ", but that PoP ", Describe(ineligibility),
                                   ", so it is passed over."));
  }
  if (!why.latencies.empty()) reasons.push_back(AnycastVerdict(why, plan));
  if (!why.instances.empty()) reasons.push_back(InstancesText(why, plan.pops()));
  std::ranges::move(SamplesSetAside(why, plan.pops()), std::back_inserter(reasons));
  std::ranges::move(TimingReasons(why, plan.pops()), std::back_inserter(reasons));
  if (why.decision.front_door) {
    reasons.push_back(absl::StrCat("It lies in ", why.range->prefix.ToString(), ", which ",
                                   why.range->vendor, " lists as a global front door."));
  }
  for (std::string& caveat : Caveats(why.in_effect, plan)) reasons.push_back(std::move(caveat));
  return reasons;
}

}  // namespace uptier
