#include "probes/sample_window.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>

#include "absl/container/btree_map.h"
#include "base/parallel.h"
#include "base/runs.h"
#include "probes/statistics.h"

namespace uptier {

// Turns one target's entries into probe summaries, reusing its scratch space from target to target.
class SampleWindow::Summarizer {
 public:
  Summarizer(const WindowOptions& options, absl::Time now)
      : rounds_(options.rounds),
        round_seconds_(std::max<int64_t>(1, absl::ToInt64Seconds(options.round))),
        now_(absl::ToUnixSeconds(now)),
        oldest_(absl::ToUnixSeconds(now - options.max_age)) {}

  enum class Kind : bool { kRoundTrips, kTimings };

  // Both overloads also drop the entries that no longer count.
  ProbedAddress Summarize(IpAddress address, Series& series) {
    ProbedAddress probed = {address, Summarize(series.entries)};
    std::erase_if(series.zones,
                  [this](const ZoneEntry& zone) { return zone.unix_seconds < oldest_; });
    for (const ZoneEntry& zone : series.zones) probed.zones.push_back(zone.use);
    for (auto& [zone, entries] : series.timings) {
      std::vector<ProbeSummary> summaries = Summarize(entries, Kind::kTimings);
      if (!summaries.empty())
        probed.timings.push_back({zone, std::move(summaries), RepeatabilityOf(entries)});
    }
    std::erase_if(series.timings, [](const auto& timed) { return timed.second.empty(); });
    return probed;
  }

  std::vector<ProbeSummary> Summarize(std::vector<Entry>& entries, Kind kind = Kind::kRoundTrips) {
    std::erase_if(entries,
                  [this](const Entry& e) { return TimeOf(e) < oldest_ || TimeOf(e) > now_; });
    SortByPopThenNewest(entries);

    summaries_.clear();
    size_t kept = 0;
    for (std::span<const Entry> rest = entries; !rest.empty();) {
      const std::span<const Entry> pair = TakeRun(rest, [](const Entry& e) { return e.pop; });
      for (const Entry& entry : SummarizePop(pair, kind)) entries[kept++] = entry;
    }
    entries.resize(kept);
    // A burst must not hold on to its memory for good.
    if (entries.capacity() > 4 * kept) entries.shrink_to_fit();
    return summaries_;
  }

 private:
  int64_t TimeOf(const Entry& entry) const {
    return entry.unix_seconds == kUntimed ? now_ : entry.unix_seconds;
  }

  // The PoPs mostly come in the same order for one target as for the last, so that one's
  // permutation is tried first.
  void SortByPopThenNewest(std::vector<Entry>& entries) {
    const auto key = [this](const Entry& e) { return int64_t{e.pop} * UINT32_MAX - TimeOf(e); };
    const auto key_at = [&](uint32_t index) { return key(entries[index]); };
    if (order_.size() != entries.size()) {
      order_.resize(entries.size());
      std::iota(order_.begin(), order_.end(), 0);
    }
    if (!std::ranges::is_sorted(order_, {}, key_at)) std::ranges::sort(order_, {}, key_at);
    unsorted_ = entries;
    for (size_t i = 0; i < entries.size(); ++i) entries[i] = unsorted_[order_[i]];
  }

  // Adds the summary of one PoP's entries, which come newest first. Returns the entries that it
  // used.
  std::span<const Entry> SummarizePop(std::span<const Entry> entries, Kind kind) {
    ProbeSummary& result = summaries_.emplace_back(
        ProbeSummary{.pop = entries.front().pop,
                     .age_seconds = static_cast<uint32_t>(now_ - TimeOf(entries.front()))});
    if (entries.size() == 1) {  // As in most recordings.
      const float ms = std::max(entries.front().rtt_ms, 0.0F);
      result = {result.pop, 1, ms > 0 ? 0.0F : 1.0F, ms, ms, ms, ms, result.age_seconds};
      return entries;
    }
    const size_t used = GatherRounds(entries);
    result.samples = std::min<size_t>(used, std::numeric_limits<uint16_t>::max());
    result.loss = static_cast<float>(used - answers_.size()) / static_cast<float>(used);
    if (!answers_.empty()) SetTimes(kind, result);
    return entries.first(used);
  }

  // Fills `answers_`, `round_leasts_` and `round_medians_` from the newest rounds of `entries`.
  // Returns how many entries those rounds have.
  size_t GatherRounds(std::span<const Entry> entries) {
    answers_.clear();
    round_leasts_.clear();
    round_medians_.clear();
    std::span<const Entry> rest = entries;
    for (int round = 0; round < rounds_ && !rest.empty(); ++round) {
      const size_t earlier = answers_.size();
      for (const Entry& entry :
           TakeRun(rest, [this](const Entry& e) { return TimeOf(e) / round_seconds_; })) {
        if (entry.rtt_ms > 0) answers_.push_back(entry.rtt_ms);
      }
      const std::span<float> own = std::span(answers_).subspan(earlier);
      if (own.empty()) continue;
      round_leasts_.push_back(std::ranges::min(own));
      round_medians_.push_back(Median(own));
    }
    return entries.size() - rest.size();
  }

  void SetTimes(Kind kind, ProbeSummary& result) {
    result.last_round_ms = round_leasts_.front();
    result.first_round_ms = round_leasts_.back();
    result.typical_ms = Median(round_medians_);
    std::ranges::sort(round_leasts_);
    if (kind == Kind::kTimings) {
      result.least_ms = round_leasts_[std::min<size_t>(1, round_leasts_.size() - 1)];
      return;
    }
    result.least_ms = SupportedLeast(answers_);
    if (round_leasts_.front() < result.least_ms) result.set_aside_ms = round_leasts_.front();
    result.last_round_ms = std::max(result.last_round_ms, result.least_ms);
    result.first_round_ms = std::max(result.first_round_ms, result.least_ms);
    if (round_medians_.size() == 1) return;
    result.mean_round_ms = std::accumulate(round_medians_.begin(), round_medians_.end(), 0.0F) /
                           static_cast<float>(round_medians_.size());
    result.worst_round_ms = std::ranges::max(round_medians_);
  }

  // `entries` must be sorted by PoP.
  static float RepeatabilityOf(std::span<const Entry> entries) {
    std::vector<std::vector<float>> by_pop;
    while (!entries.empty()) {
      std::vector<float>& times = by_pop.emplace_back();
      for (const Entry& entry : TakeRun(entries, [](const Entry& e) { return e.pop; }))
        times.push_back(entry.rtt_ms);
    }
    return Repeatability(by_pop);
  }

  const int rounds_;
  const int64_t round_seconds_;
  const int64_t now_;
  const int64_t oldest_;
  std::vector<uint32_t> order_;
  std::vector<Entry> unsorted_;
  std::vector<ProbeSummary> summaries_;
  std::vector<float> answers_;
  std::vector<float> round_leasts_;  // The newest round comes first.
  std::vector<float> round_medians_;
};

SampleWindow::Series& SampleWindow::SeriesOf(const Target& target) {
  const PopId* pop = std::get_if<PopId>(&target);
  if (pop == nullptr) return addresses_[std::get<IpAddress>(target)];
  if (*pop >= mesh_.size()) mesh_.resize(*pop + 1);
  return mesh_[*pop];
}

void SampleWindow::NoteZone(const ZoneEntry& entry, Series& series) {
  const auto zone_of = [](const ZoneEntry& known) -> const Zone& { return known.use.zone; };
  auto known = std::ranges::lower_bound(series.zones, entry.use.zone, {}, zone_of);
  if (known == series.zones.end() || known->use.zone != entry.use.zone) {
    known = series.zones.insert(known, entry);
    ++size_;
  }
  known->use.zone.MergeSpelling(entry.use.zone);
  known->use.timed |= entry.use.timed;
  known->unix_seconds = std::max(known->unix_seconds, entry.unix_seconds);
}

size_t SampleWindow::Series::size() const {
  size_t count = entries.size() + zones.size();
  for (const auto& [zone, timed] : timings) count += timed.size();
  return count;
}

std::vector<SampleWindow::Entry>& SampleWindow::TimingsOf(const Zone& zone, Series& series) {
  auto known = std::ranges::lower_bound(
      series.timings, zone, {}, [](const auto& timed) -> const Zone& { return timed.first; });
  if (known == series.timings.end() || known->first != zone)
    known = series.timings.insert(known, {zone, {}});
  known->first.MergeSpelling(zone);
  return known->second;
}

void SampleWindow::Add(const Sample& sample) {
  const auto time =
      sample.time ? static_cast<uint32_t>(absl::ToUnixSeconds(*sample.time)) : kUntimed;
  Series& series = SeriesOf(sample.target);
  series.entries.push_back({time, sample.rtt_ms, sample.pop});
  ++size_;
  if (sample.ttfb_ms && std::holds_alternative<IpAddress>(sample.target)) {
    TimingsOf(sample.zone, series).push_back({time, *sample.ttfb_ms, sample.pop});
    ++size_;
  }
  if (!sample.zone.empty()) NoteZone({{sample.zone, sample.ttfb_ms.has_value()}, time}, series);
}

void SampleWindow::Add(const Target& target, const Series& series) {
  Series& own = SeriesOf(target);
  own.entries.insert(own.entries.end(), series.entries.begin(), series.entries.end());
  size_ += series.entries.size();
  for (const ZoneEntry& zone : series.zones) NoteZone(zone, own);
  for (const auto& [zone, timed] : series.timings) {
    std::ranges::copy(timed, std::back_inserter(TimingsOf(zone, own)));
    size_ += timed.size();
  }
}

void SampleWindow::Absorb(SampleWindow other) {
  for (size_t pop = 0; pop < other.mesh_.size(); ++pop)
    Add(static_cast<PopId>(pop), other.mesh_[pop]);
  addresses_.reserve(std::max(addresses_.size(), other.addresses_.size()));
  for (auto& [address, series] : other.addresses_) {
    const size_t count = series.size();
    if (addresses_.try_emplace(address, std::move(series)).second) {
      size_ += count;
    } else {
      Add(address,
          std::exchange(series, {}));  // NOLINT(bugprone-use-after-move): it was not taken.
    }
  }
}

void SampleWindow::Merge(const SampleWindow& other) {
  other.ForEach([&](const Target& target, const Series& series) {
    // Doubling would leave room for eight rounds where five are ever held.
    std::vector<Entry>& own = SeriesOf(target).entries;
    if (const size_t needed = own.size() + series.entries.size(); needed > own.capacity())
      own.reserve(std::max(needed, own.size() + own.size() / 4));
    Add(target, series);
  });
}

void SampleWindow::ForEach(absl::FunctionRef<void(const Target&, const Series&)> visit) const {
  for (size_t pop = 0; pop < mesh_.size(); ++pop) visit(static_cast<PopId>(pop), mesh_[pop]);
  for (const auto& [address, series] : addresses_) visit(address, series);
}

void SampleWindow::DropOldest(size_t max_size) {
  if (size_ <= max_size) return;
  absl::btree_map<uint32_t, size_t> by_second;
  ForEach([&](const Target&, const Series& series) {
    for (const Entry& entry : series.entries) ++by_second[entry.unix_seconds];
    for (const ZoneEntry& zone : series.zones) ++by_second[zone.unix_seconds];
    for (const auto& [zone, timed] : series.timings) {
      for (const Entry& entry : timed) ++by_second[entry.unix_seconds];
    }
  });
  uint32_t last_dropped = 0;
  for (auto second = by_second.begin(); size_ > max_size; ++second) {
    last_dropped = second->first;
    size_ -= second->second;
  }
  const auto drop_from = [&](Series& series) {
    const auto is_old = [&](const auto& entry) { return entry.unix_seconds <= last_dropped; };
    std::erase_if(series.entries, is_old);
    std::erase_if(series.zones, is_old);
    for (auto& [zone, timed] : series.timings) std::erase_if(timed, is_old);
  };
  std::ranges::for_each(mesh_, drop_from);
  for (auto& [address, series] : addresses_) drop_from(series);
}

Aggregate SampleWindow::Summarize(absl::Time now) & { return Summarize(now, true); }
Aggregate SampleWindow::Summarize(absl::Time now) && { return Summarize(now, false); }

Aggregate SampleWindow::Summarize(absl::Time now, bool keep) {
  Aggregate aggregate;
  for (Series& series : mesh_) {
    aggregate.mesh.push_back(Summarizer(options_, now).Summarize(IpAddress(), series).summaries);
  }
  std::vector<std::pair<IpAddress, Series*>> sorted;
  sorted.reserve(addresses_.size());
  for (auto& [address, series] : addresses_) sorted.emplace_back(address, &series);
  std::ranges::sort(sorted);

  aggregate.addresses.resize(sorted.size());
  ForEachSlice(sorted.size(), [&](size_t first, size_t end) {
    Summarizer summarizer(options_, now);
    for (size_t i = first; i < end; ++i) {
      aggregate.addresses[i] = summarizer.Summarize(sorted[i].first, *sorted[i].second);
      if (!keep) *sorted[i].second = {};
    }
  });
  if (options_.forget_silent_addresses) {
    std::erase_if(aggregate.addresses, [](const ProbedAddress& probed) {
      return probed.summaries.empty() && probed.timings.empty();
    });
    absl::erase_if(addresses_, [](const auto& held) {
      return held.second.entries.empty() && held.second.timings.empty();
    });
  }
  size_ = 0;
  ForEach([this](const Target&, const Series& series) { size_ += series.size(); });
  return aggregate;
}

}  // namespace uptier
