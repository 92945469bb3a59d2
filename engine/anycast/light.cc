#include "engine/anycast/light.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace uptier {
namespace {

// Returns whether two PoPs conflict only because the target moved. A target that moves from near
// one PoP to near another leaves a short round trip in each one's history, but the two agree at the
// start of the window and again at its end.
bool ExplainedByMove(const ProbeSummary& a, const ProbeSummary& b, double least_total_ms) {
  const auto agree = [=](double a_ms, double b_ms) { return a_ms + b_ms >= least_total_ms; };
  // Until the other PoP probes again, only the fresher one has seen the move.
  const auto [fresher, staler] =
      a.age_seconds < b.age_seconds ? std::pair(&a, &b) : std::pair(&b, &a);
  if (a.age_seconds != b.age_seconds && agree(fresher->first_round_ms, staler->least_ms) &&
      !agree(fresher->last_round_ms, staler->last_round_ms)) {
    return true;
  }
  return agree(a.first_round_ms, b.first_round_ms) && agree(a.last_round_ms, b.last_round_ms) &&
         !(agree(a.first_round_ms, b.last_round_ms) && agree(a.last_round_ms, b.first_round_ms));
}

// Drops the discs that are over kStragglerAge older than the newest, if they are a minority.
void DropStragglers(std::vector<Disc>& discs) {
  if (discs.empty()) return;
  const auto age = [](const Disc& disc) { return disc.summary->age_seconds; };
  const int64_t limit = age(std::ranges::min(discs, {}, age)) + absl::ToInt64Seconds(kStragglerAge);
  const auto straggles = [&](const Disc& disc) { return age(disc) > limit; };
  if (2 * std::ranges::count_if(discs, straggles) < std::ssize(discs)) {
    std::erase_if(discs, straggles);
  }
}

std::optional<Conflict> Compare(const Disc& a, const Disc& b, double slack_km) {
  const Conflict conflict = ConflictOf(a, b);
  const double least_total_ms = (conflict.distance_km - slack_km) / kKmPerRoundTripMs;
  if (conflict.gap_km() <= slack_km || ExplainedByMove(*a.summary, *b.summary, least_total_ms)) {
    return std::nullopt;
  }
  return conflict;
}

}  // namespace

Conflict ConflictOf(const Disc& a, const Disc& b) {
  return {.a = a.pop(),
          .b = b.pop(),
          .a_ms = a.summary->least_ms,
          .b_ms = b.summary->least_ms,
          .distance_km = a.KmTo(b)};
}

std::vector<Disc> Discs(std::span<const ProbeSummary> summaries, const Inventory& pops,
                        const std::vector<bool>& excluded) {
  std::vector<Disc> discs;
  discs.reserve(summaries.size());
  for (const ProbeSummary& summary : summaries) {
    if (summary.answered() && pops[summary.pop].location && !excluded[summary.pop])
      discs.push_back({&pops, &summary});
  }
  DropStragglers(discs);

  // The bits of a positive float sort as it does. Sorting integers takes half the time.
  std::vector<uint64_t> keys(discs.size());
  std::ranges::transform(discs, keys.begin(), [&](const Disc& disc) {
    return uint64_t{std::bit_cast<uint32_t>(disc.summary->least_ms)} << 32 |
           uint64_t{disc.pop()} << 16 | (disc.summary - summaries.data());
  });
  std::ranges::sort(keys);
  for (size_t i = 0; i < keys.size(); ++i) discs[i].summary = &summaries[keys[i] & UINT16_MAX];
  return discs;
}

// Checking every pair would be quadratic. Instead, measure how far each disc falls short of one
// point, the centre of the smallest. By the triangle inequality, the gap between two discs is at
// most the sum of their shortfalls. A unicast target's discs nearly all cover that point, so almost
// no pair is left to check.
void ForEachConflict(std::span<const Disc> discs, double slack_km,
                     absl::FunctionRef<bool(const Conflict&)> visit) {
  if (discs.size() < 2) return;
  const Disc& smallest = discs.front();

  struct Shortfall {
    double km;
    const Disc* disc;
  };
  std::vector<Shortfall> others;
  others.reserve(discs.size());
  for (const Disc& disc : discs.subspan(1)) {
    others.push_back({smallest.KmTo(disc) - disc.radius_km(), &disc});
  }
  const auto widest_first = [](const Shortfall& s) { return std::pair(-s.km, s.disc); };
  std::iter_swap(others.begin(), std::ranges::min_element(others, {}, widest_first));
  if (others.front().km <= 0) return;

  const auto visit_partners = [&](const Shortfall& one, std::span<const Shortfall> partners) {
    for (const Shortfall& partner : partners) {
      if (one.km + partner.km <= slack_km) break;
      const std::optional<Conflict> conflict = Compare(*one.disc, *partner.disc, slack_km);
      if (conflict && !visit(*conflict)) return false;
    }
    return true;
  };
  // The first conflict is often all that is wanted, so the rest are sorted only after it.
  const Shortfall centre = {-smallest.radius_km(), &smallest};
  if (!visit_partners(centre, std::span(others).first(1))) return;
  std::ranges::sort(others, {}, widest_first);
  if (!visit_partners(centre, std::span(others).subspan(1))) return;
  for (size_t i = 0; i < others.size(); ++i) {
    if (!visit_partners(others[i], std::span(others).subspan(i + 1))) return;
  }
}

}  // namespace uptier
