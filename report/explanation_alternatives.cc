// The "What came second" section of an explanation.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_format.h"
#include "report/explanation_sections.h"
#include "report/phrases.h"

namespace uptier {
namespace {

// The limit on listing PoPs that are faster but ineligible. A fleet of thousands could otherwise
// print far more than a reader wants.
constexpr size_t kMostPassedOverShown = 3;

// Returns a sentence on why the runner-up is not the fallback, if its facility is the reason, and
// otherwise "".
std::string WhyNotFallback(PopId second, const UpperTiers& tiers, const Inventory& pops) {
  if (second == tiers.fallback || !pops.ShareFacility(second, tiers.primary)) return "";
  return absl::StrCat(" It shares facility ", pops[second].facility, " with ",
                      pops.NameOf(tiers.primary), ", so it cannot be the fallback.");
}

void CompareProbes(const Explanation& why, const Inventory& pops, Paragraphs& out) {
  const UpperTiers& tiers = why.decision.tiers;
  const PopLatency& best = *why.LatencyOf(tiers.primary);
  for (const PopLatency& other : why.latencies) {
    if (&other == &best || other.ineligibility != Ineligibility::kNone) continue;
    const PopId pop = other.summary.pop;
    if (!out.empty() && pop != tiers.fallback) continue;
    out.push_back(absl::StrCat(
        pops.NameOf(pop), out.empty() ? " came second" : " is the best elsewhere", " at ",
        Ms(other.cost_ms), other.summary.loss > 0 ? " with loss counted" : "",
        other.cost_ms == best.cost_ms
            ? ": a tie, which goes by name."
            : absl::StrCat(", which is ", Ms(other.cost_ms - best.cost_ms), " slower."),
        WhyNotFallback(pop, tiers, pops)));
  }
  if (tiers.fallback != kNoPop && why.LatencyOf(tiers.fallback) == nullptr) {
    out.push_back(absl::StrCat("No usable PoP in another facility has reached it, so ",
                               pops.NameOf(tiers.fallback), " stands in as the fallback."));
  }
  size_t shown = 0;
  for (const PopLatency& other : std::span(why.latencies.data(), &best)) {
    if (++shown > kMostPassedOverShown) break;
    out.push_back(absl::StrCat(pops.NameOf(other.summary.pop), " would win at ", Ms(other.cost_ms),
                               ", but it ", Describe(other.ineligibility), "."));
  }
}

void CompareRanking(const Explanation& why, const Inventory& pops, Paragraphs& out) {
  const UpperTiers& tiers = why.decision.tiers;
  const auto chosen = std::ranges::find(why.ranking, tiers.primary, &Candidate::pop);
  if (chosen == why.ranking.end()) return;
  if (chosen == why.ranking.begin()) {
    const Candidate& second = why.ranking[1];
    out.push_back(absl::StrCat(pops.NameOf(second.pop), " came second, with ", Ms(second.cost_ms),
                               " against ", Ms(chosen->cost_ms), ".",
                               WhyNotFallback(second.pop, tiers, pops)));
    return;
  }
  const Candidate& best = why.ranking.front();
  out.push_back(absl::StrCat(
      pops.NameOf(best.pop), " is ", Ms(chosen->cost_ms - best.cost_ms), " faster, but ",
      why.choice.displaced ? "it is at its capacity."
                           : "a move empties a cache, so it waits for a clear and lasting gain."));
}

void CompareTallies(const Explanation& why, const Inventory& pops, Paragraphs& out) {
  const std::vector<Tally>& tallies = why.vote->tallies;
  const auto winner = std::ranges::find(tallies, why.decision.tiers.primary, &Tally::pop);
  if (winner != tallies.end() && winner != tallies.begin() && why.passed_over.empty()) {
    out.push_back(absl::StrCat(pops.NameOf(tallies.front().pop),
                               " leads the vote, but not by enough to move the region."));
    return;
  }
  if (winner == tallies.end() || winner + 1 == tallies.end()) return;
  const Tally& second = *(winner + 1);
  const double slower_ms = second.behind_ms - winner->behind_ms;
  out.push_back(absl::StrFormat(
      "%s came next in the vote, with a weight of %.2f against %.2f. On average it is %s %s to the "
      "region's subnets.%s",
      pops.NameOf(second.pop), second.weight, winner->weight, Ms(std::abs(slower_ms)),
      slower_ms < 0 ? "faster" : "slower", WhyNotFallback(second.pop, why.decision.tiers, pops)));
}

void CompareDistances(const Explanation& why, const Plan& plan, Paragraphs& out) {
  const UpperTiers& tiers = why.decision.tiers;
  if (tiers.fallback == kNoPop) return;
  const std::optional<Location>& place = plan.catalogue()[why.decision.region].location;
  const std::optional<Location>& first = plan.pops()[tiers.primary].location;
  const std::optional<Location>& second = plan.pops()[tiers.fallback].location;
  if (!place || !first || !second) return;
  out.push_back(absl::StrCat(plan.pops().NameOf(tiers.fallback),
                             " is the nearest in another facility, ",
                             Km(place->KmTo(*second) - place->KmTo(*first)), " further away."));
}

// Adds what picking the lowest round trip would have done, where something else decided.
void CompareWithFastest(const Explanation& why, const Plan& plan, Paragraphs& out) {
  const Decision& decision = why.decision;
  const auto fastest =
      std::ranges::find(why.latencies, Ineligibility::kNone, &PopLatency::ineligibility);
  if (fastest == why.latencies.end() || !fastest->summary.answered() ||
      fastest->summary.pop == decision.tiers.primary) {
    return;
  }
  const Pop& pop = plan.pops()[fastest->summary.pop];
  std::string text = absl::StrCat("By round trip alone, ", pop.name,
                                  pop.city.empty() ? "" : absl::StrCat(" (", pop.city, ")"),
                                  " would win at ", Ms(fastest->cost_ms));
  if (decision.anycast.proof || decision.front_door) {
    absl::StrAppend(&text,
                    ". But that is the time to a front end nearby, not to the server behind it");
    if (decision.basis == Basis::kHint) {
      const std::optional<Location>& place = plan.catalogue()[decision.region].location;
      if (place && pop.location) {
        absl::StrAppend(&text, ", which is ", Km(place->KmTo(*pop.location)), " from ", pop.name);
      }
    }
  } else if (const PopLatency* chosen = why.LatencyOf(decision.tiers.primary)) {
    absl::StrAppend(&text, ", which is ", Ms(chosen->cost_ms - fastest->cost_ms), " faster than ",
                    plan.pops().NameOf(decision.tiers.primary));
  } else {
    return;
  }
  out.push_back(text + ".");
}

}  // namespace

Paragraphs Alternatives(const Explanation& why, const Plan& plan) {
  Paragraphs alternatives;
  const Basis basis = why.decision.basis;
  const bool at_best =
      !why.ranking.empty() && why.ranking.front().pop == why.decision.tiers.primary;
  if (basis == Basis::kProbe && at_best) {
    CompareProbes(why, plan.pops(), alternatives);
  } else if (why.ranking.size() >= 2) {
    CompareRanking(why, plan.pops(), alternatives);
  }
  if (basis == Basis::kProbe || basis == Basis::kPool) return alternatives;
  if (why.region != nullptr && why.region->basis == Basis::kVote) {
    CompareTallies(why, plan.pops(), alternatives);
  } else if (why.region != nullptr && why.region->basis == Basis::kGeography) {
    CompareDistances(why, plan, alternatives);
  }
  CompareWithFastest(why, plan, alternatives);
  return alternatives;
}

}  // namespace uptier
