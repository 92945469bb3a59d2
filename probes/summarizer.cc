#include "probes/summarizer.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/runs.h"
#include "probes/statistics.h"

namespace uptier {
namespace {

// Entries are sorted by counting while there are at most this many PoP ids for each.
constexpr size_t kMostPopsPerCountedEntry = 16;

constexpr auto kProberOf = [](const SampleSeries::Entry& entry) { return entry.pop; };

// `entries` must be sorted by PoP.
float RepeatabilityOf(std::span<const SampleSeries::Entry> entries) {
  std::vector<std::vector<float>> by_pop;
  while (!entries.empty()) {
    std::vector<float>& times = by_pop.emplace_back();
    for (const SampleSeries::Entry& entry : TakeRun(entries, kProberOf))
      times.push_back(entry.rtt_ms);
  }
  return Repeatability(by_pop);
}

}  // namespace

Summarizer::Summarizer(const WindowOptions& options, absl::Time now)
    : rounds_(options.rounds),
      round_seconds_(std::max<int64_t>(1, absl::ToInt64Seconds(options.round))),
      now_(absl::ToUnixSeconds(now)),
      oldest_(absl::ToUnixSeconds(now - options.max_age)) {}

void Summarizer::SortByPopThenNewest(std::vector<Entry>& entries) {
  const auto key = [this](const Entry& e) { return int64_t{e.pop} * UINT32_MAX - TimeOf(e); };
  const auto fresh = std::ranges::is_sorted_until(entries, {}, key);
  if (fresh == entries.end()) return;
  if (fresh - entries.begin() >= entries.end() - fresh) {  // As when a round is added to a window.
    std::ranges::sort(fresh, entries.end(), {}, key);
    unsorted_.resize(entries.size());
    std::ranges::merge(entries.begin(), fresh, fresh, entries.end(), unsorted_.begin(), {}, key,
                       key);
    return entries.swap(unsorted_);
  }
  const size_t pops = std::ranges::max(entries, {}, kProberOf).pop + size_t{1};
  if (pops > kMostPopsPerCountedEntry * entries.size()) {
    std::ranges::sort(entries, {}, key);
    return;
  }
  // A counting sort has no branch to mispredict.
  starts_.assign(pops, 0);
  for (const Entry& entry : entries) ++starts_[entry.pop];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  unsorted_ = entries;
  for (const Entry& entry : unsorted_) entries[--starts_[entry.pop]] = entry;
  for (std::span<Entry> rest = entries; !rest.empty();) {
    if (const std::span<Entry> pair = TakeRun(rest, kProberOf); pair.size() > 1)
      std::ranges::sort(pair, {}, key);
  }
}

std::span<const SampleSeries::Entry> Summarizer::TakeRound(std::span<const Entry>& pair) const {
  const int64_t start = TimeOf(pair.front()) - TimeOf(pair.front()) % round_seconds_;
  return TakeRun(pair, [&](const Entry& entry) { return TimeOf(entry) >= start; });
}

void Summarizer::Trim(std::vector<Entry>& entries) {
  std::erase_if(entries,
                [this](const Entry& e) { return TimeOf(e) < oldest_ || TimeOf(e) > now_; });
  SortByPopThenNewest(entries);
  // Only a PoP with more entries than rounds can have too many rounds.
  bool may_have_more = false;
  for (size_t i = rounds_; i < entries.size(); ++i)
    may_have_more |= entries[i].pop == entries[i - rounds_].pop;
  if (!may_have_more) return;
  size_t kept = 0;
  for (std::span<const Entry> rest = entries; !rest.empty();) {
    std::span<const Entry> pair = TakeRun(rest, kProberOf);
    if (std::ssize(pair) > rounds_) {
      std::span<const Entry> older = pair;
      for (int round = 0; round < rounds_ && !older.empty(); ++round) TakeRound(older);
      pair = pair.first(pair.size() - older.size());
    }
    for (const Entry& entry : pair) entries[kept++] = entry;
  }
  entries.resize(kept);
}

void Summarizer::Trim(SampleSeries& series) {
  Trim(series.entries);
  std::erase_if(series.zones, [this](const auto& zone) { return zone.unix_seconds < oldest_; });
  for (auto& [zone, entries] : series.timings) Trim(entries);
  std::erase_if(series.timings, [](const auto& timed) { return timed.second.empty(); });
}

ProbedAddress Summarizer::Summarize(IpAddress address, SampleSeries& series) {
  Trim(series);
  const auto is_untimed = [](const Entry& e) { return e.unix_seconds == SampleSeries::kUntimed; };
  bool any_untimed = std::ranges::any_of(series.entries, is_untimed);
  std::vector<ZoneUse> zones;
  for (const SampleSeries::ZoneEntry& zone : series.zones) zones.push_back(zone.use);
  std::vector<Timings> timings;
  for (const auto& [zone, entries] : series.timings) {
    timings.push_back({zone, SummarizeEachPop(entries, Kind::kTimings), RepeatabilityOf(entries)});
    any_untimed |= std::ranges::any_of(entries, is_untimed);
  }
  return {address, SummarizeEachPop(series.entries, Kind::kRoundTrips), zones, timings,
          any_untimed ? 0 : static_cast<uint32_t>(now_)};
}

[[gnu::flatten]] const std::vector<ProbeSummary>& Summarizer::SummarizeEachPop(
    std::span<const Entry> entries, Kind kind) {
  summaries_.clear();
  while (!entries.empty()) {
    const std::span<const Entry> pair = TakeRun(entries, kProberOf);
    const PopId pop = pair.front().pop;
    const auto age_seconds = static_cast<uint32_t>(now_ - TimeOf(pair.front()));
    if (pair.size() == 1) {  // As in most recordings.
      const float ms = std::max(pair.front().rtt_ms, 0.0F);
      summaries_.push_back({pop, 1, ms > 0 ? 0.0F : 1.0F, ms, ms, ms, ms, age_seconds});
    } else {
      ProbeSummary& summary = summaries_.emplace_back(SummarizeRounds(pair, kind));
      summary.pop = pop;
      summary.age_seconds = age_seconds;
    }
  }
  return summaries_;
}

ProbeSummary Summarizer::SummarizeRounds(std::span<const Entry> pair, Kind kind) {
  answers_.clear();
  round_leasts_.clear();
  round_medians_.clear();
  for (std::span<const Entry> rest = pair; !rest.empty();) {
    const size_t earlier = answers_.size();
    for (const Entry& entry : TakeRound(rest)) {
      if (entry.rtt_ms > 0) answers_.push_back(entry.rtt_ms);
    }
    const std::span<float> own = std::span(answers_).subspan(earlier);
    if (own.empty()) continue;
    round_leasts_.push_back(std::ranges::min(own));
    round_medians_.push_back(own.size() == 1 ? own.front() : Median(own));
  }
  ProbeSummary result;
  result.samples = std::min<size_t>(pair.size(), std::numeric_limits<uint16_t>::max());
  result.loss = static_cast<float>(pair.size() - answers_.size()) / static_cast<float>(pair.size());
  if (!answers_.empty()) SetTimes(kind, result);
  return result;
}

void Summarizer::SetTimes(Kind kind, ProbeSummary& result) {
  result.last_round_ms = round_leasts_.front();
  result.first_round_ms = round_leasts_.back();
  result.typical_ms = Median(round_medians_);
  if (kind == Kind::kTimings) {
    std::ranges::sort(round_leasts_);
    result.least_ms = round_leasts_[std::min<size_t>(1, round_leasts_.size() - 1)];
    return;
  }
  result.least_ms = SupportedLeast(answers_);
  if (const float lowest = std::ranges::min(round_leasts_); lowest < result.least_ms)
    result.set_aside_ms = lowest;
  result.last_round_ms = std::max(result.last_round_ms, result.least_ms);
  result.first_round_ms = std::max(result.first_round_ms, result.least_ms);
  if (round_medians_.size() == 1) return;
  result.mean_round_ms = std::accumulate(round_medians_.begin(), round_medians_.end(), 0.0F) /
                         static_cast<float>(round_medians_.size());
  result.worst_round_ms = std::ranges::max(round_medians_);
}

}  // namespace uptier
