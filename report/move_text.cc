#include "report/move_text.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/latency/ranking.h"
#include "report/phrases.h"

namespace uptier {
namespace {

// Returns the PoP that came and the one that it replaced: the primaries, or if those are the same,
// the fallbacks.
std::pair<string_view, string_view> NewAndOldPop(const Move& move) {
  if (move.to.primary != move.from.primary) return {move.to.primary, move.from.primary};
  return {move.to.fallback, move.from.fallback};
}

std::string CompareCosts(const Move& move, const Plan& plan) {
  const AddressFacts facts = plan.measurements().About(plan.Decide(move.origin).evidence);
  const auto cost_of = [&](string_view name) {
    const ProbeSummary* measured = FindSummary(facts.summaries, plan.pops().Find(name));
    return absl::StrCat(name,
                        measured == nullptr || !measured->answered()
                            ? " has no answer"
                            : " costs " + Ms(CostMs(*measured, plan.measurements().policy())));
  };
  const auto [came, went] = NewAndOldPop(move);
  if (came.empty()) return "";
  return absl::StrCat(": ", cost_of(came), went.empty() ? "" : ", and " + cost_of(went));
}

std::string CompareWeights(const Move& move, const Plan& plan) {
  const Vote& vote = plan.vote(plan.catalogue().Find(move.region));
  const auto weight_of = [&](string_view name) {
    const auto tally = std::ranges::find(vote.tallies, plan.pops().Find(name), &Tally::pop);
    return absl::StrFormat("%s weighs %.2f", name, tally == vote.tallies.end() ? 0 : tally->weight);
  };
  const auto [came, went] = NewAndOldPop(move);
  if (came.empty()) return "";
  return absl::StrCat(": ", weight_of(came), went.empty() ? "" : ", and " + weight_of(went));
}

}  // namespace

std::string Describe(const NamedTiers& tiers) {
  constexpr size_t kMostShown = 8;
  if (!tiers.spread.empty()) {
    return "spread over " + SomeOf({tiers.spread.begin(), tiers.spread.end()}, kMostShown);
  }
  if (tiers.primary.empty()) return "none";
  return tiers.fallback.empty() ? tiers.primary
                                : absl::StrCat(tiers.primary, ", then ", tiers.fallback);
}

std::string WhyMoved(const Move& move, const Plan& plan) {
  const Plan& after = plan.In(move.contour);
  std::string text =
      after.contour_name().empty() ? "" : absl::StrCat("in contour ", after.contour_name(), ", ");
  if (move.region.empty() && after.Decide(move.origin).usual) return text + "by failover";
  absl::StrAppend(&text, "by ", Name(move.to_basis));
  if (move.from_basis != move.to_basis) {
    absl::StrAppend(&text, ", no longer by ", Name(move.from_basis));
  }
  if (move.to_basis == Basis::kProbe) return text + CompareCosts(move, after);
  if (move.to_basis == Basis::kVote) return text + CompareWeights(move, after);
  if (move.to_basis == Basis::kHint || move.to_basis == Basis::kBucket ||
      move.to_basis == Basis::kRange) {
    absl::StrAppend(&text, ": it follows ",
                    after.catalogue().NameOf(after.Decide(move.origin).region));
  }
  return text;
}

}  // namespace uptier
