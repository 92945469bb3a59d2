// The "What you can do" section of an explanation.

#include <span>
#include <string>
#include <vector>

#include "base/text.h"
#include "report/explanation_sections.h"
#include "report/phrases.h"

namespace uptier {
namespace {

constexpr size_t kMostNamesShown = 5;

std::string SomeNames(std::span<const PopId> ids, const Inventory& pops) {
  return SomeOf(Names(ids, pops), kMostNamesShown);
}

std::string HowToHint(const Explanation& why) {
  constexpr char kGain[] = "Give it a region hint, and it gets one upper tier near its server.";
  if (why.for_customer) return kGain;
  const OriginId& origin = why.decision.origin;
  const std::string zone = origin.zone.empty() ? "ZONE" : origin.zone.name();
  const std::string ip = origin.name();
  return absl::StrCat(kGain, " Add the row ", zone, ",", ip,
                      ",VENDOR,REGION to the hints file, or run `uptier hint set ", ip,
                      " VENDOR:REGION --zone ", zone, "`.");
}

void AdviseOnRegion(const Explanation& why, const Plan& plan, Paragraphs& advice) {
  const Region& region = plan.catalogue()[why.decision.region];
  const size_t needed = plan.measurements().policy().min_ballots;
  if (why.vote->ballots < needed) {
    advice.push_back(absl::StrCat("Probe unicast origins in ",
                                  Count(needed - why.vote->ballots, "more subnet"), " of ",
                                  region.name, ", and it changes to a vote by itself."));
  }
  if (!region.location && why.region->basis != Basis::kVote) {
    advice.push_back(
        absl::StrCat("Give the coordinates of ", region.name, " in a --regions file."));
  }
}

void AdviseOnPops(const Explanation& why, const Plan& plan, Paragraphs& advice) {
  std::vector<PopId> blocked;
  for (const PopLatency& latency : why.latencies) {
    if (latency.ineligibility == Ineligibility::kNoAnswer) blocked.push_back(latency.summary.pop);
  }
  if (!blocked.empty()) {
    advice.push_back(
        absl::StrCat("It does not answer ", SomeNames(blocked, plan.pops()),
                     ". If a firewall is the cause, let them in to widen the choice."));
  }
  if (why.for_customer) return;
  if (why.decision.tiers.none() || why.decision.tiers.lacks_fallback()) {
    advice.emplace_back(
        "Have tier 1 PoPs in two facilities that can reach it, so that it has a primary and a "
        "fallback.");
  }
  std::vector<PopId> suspects;
  suspects.reserve(why.suspects.size());
  for (const Suspect& suspect : why.suspects) suspects.push_back(suspect.pop);
  if (!suspects.empty()) {
    advice.push_back(absl::StrCat(
        "Check the coordinates of ", SomeNames(suspects, plan.pops()),
        ". Some round trips are too short for them, so they were left out of the anycast check."));
  }
}

}  // namespace

Paragraphs Advice(const Explanation& why, const Plan& plan) {
  const Decision& decision = why.decision;
  const bool hides_backend = decision.anycast.proof || decision.front_door;
  if (decision.basis == Basis::kDirect || decision.spread_by_choice) {
    return {"Turn the zone's setting back on, and uptier chooses an upper tier again."};
  }
  if (why.for_customer && (decision.basis == Basis::kParent || decision.basis == Basis::kPin))
    return {"The operator has chosen this, so ask them to change it."};
  if (decision.basis == Basis::kParent) {
    return {
        "See what uptier would choose with `uptier cutover diff`, then `uptier cutover enable`."};
  }
  Paragraphs advice;
  if (decision.basis == Basis::kPin) {
    advice.emplace_back("Remove the pin with `uptier unpin`, and the usual rules decide again.");
  } else if (decision.hint_contradicted) {
    advice.emplace_back(
        "Check the hint. If the origin has moved, correct it, or delete it and let the probes "
        "decide.");
  } else if (decision.basis == Basis::kHint) {
    advice.emplace_back("Keep the hint true: if the server moves to another region, change it.");
  } else if (decision.basis == Basis::kPool) {
    advice.emplace_back(
        "If one member takes more of the traffic than its weight says, correct the weights.");
  } else if (decision.basis != Basis::kProbe && decision.basis != Basis::kBucket &&
             !hides_backend && !why.for_customer) {
    advice.emplace_back(
        why.latencies.size() < 2
            ? "Probe it from two or more PoPs of tier 1 or 2, and its own round trips decide."
            : "Its own round trips decide once it answers a usable PoP of tier 1 or 2. Check its "
              "firewall.");
  }
  if (decision.basis == Basis::kSpread) advice.push_back(HowToHint(why));
  if (decision.basis == Basis::kSpread && hides_backend && why.timings == nullptr) {
    advice.emplace_back(
        "Or let the time to its first byte place it. Nodes with the module time a named origin's "
        "misses, and a probe path needs no traffic.");
  }
  if (why.hinting_zones > 0) {
    advice.push_back(absl::StrCat("This is the answer for zones with no hint. It has a hint in ",
                                  Count(why.hinting_zones, "zone"),
                                  ": name one with --zone to see its answer."));
  }
  if (why.region != nullptr && why.region->basis != Basis::kPin && !why.for_customer)
    AdviseOnRegion(why, plan, advice);
  AdviseOnPops(why, plan, advice);
  if (advice.empty()) {
    advice.emplace_back("Nothing is needed. The choice follows the probes as they change.");
  }
  return advice;
}

}  // namespace uptier
