#include "probes/formats/ping_run.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace uptier {
namespace {

// With no summary to confirm it, a gap this long may be an outage or a damaged log.
constexpr int64_t kGapToReport = 100;

// Scales the counts down to kMaxSamplesPerCount.
void LimitCounts(PingSummary& summary) {
  if (summary.sent <= kMaxSamplesPerCount) return;
  // Rounding down keeps a lone loss.
  if (summary.received > 0)
    summary.received = std::max<int64_t>(summary.received * kMaxSamplesPerCount / summary.sent, 1);
  summary.sent = kMaxSamplesPerCount;
}

std::vector<float> RepliesOf(const PingSummary& summary) {
  const int64_t count = summary.received;
  if (count == 0) return {};
  // With the mean unreadable, only the greatest is sure not to be too low.
  const std::optional<float> mean = summary.mean_ms ? summary.mean_ms : summary.greatest_ms;
  if (!mean) return summary.least_ms ? std::vector{*summary.least_ms} : std::vector<float>();
  const float least = summary.least_ms.value_or(*mean);
  if (count == 1) return {least};
  const float greatest = std::max(least, summary.greatest_ms.value_or(*mean));
  std::vector<float> replies = {least};
  if (count > 2) {
    const auto others = static_cast<double>(count - 2);
    const double rest = (*mean * (others + 2) - least - greatest) / others;
    replies.resize(count - 1, std::clamp(static_cast<float>(rest), least, greatest));
  }
  replies.push_back(greatest);
  return replies;
}

}  // namespace

std::optional<int64_t> ParseCount(string_view text) {
  uint32_t count = 0;
  return absl::SimpleAtoi(text, &count) ? std::optional<int64_t>(count) : std::nullopt;
}

std::vector<float> RoundTripsOf(PingSummary summary) {
  // fping 4 counts duplicates as received.
  summary.received = std::min(summary.received, summary.sent);
  LimitCounts(summary);
  std::vector<float> round_trips = RepliesOf(summary);
  round_trips.insert(round_trips.end(), summary.sent - summary.received, kLost);
  return round_trips;
}

void PingRun::Add(int64_t sequence, const Probe& probe) {
  const auto [known, is_new] = probes_.try_emplace(sequence, probe);
  if (probe.rtt_ms == kLost || (!is_new && known->second.rtt_ms != kLost)) return;
  known->second = probe;
  ++replies_;
}

void PingRun::Finish() {
  std::optional<absl::Time> time;
  Flush(INT64_MAX, time);
}

void PingRun::Finish(PingSummary summary, Probe end) {
  if (!probes_.empty()) {
    // The least and the greatest may be among the replies that had a line.
    if (has_reply()) summary.least_ms = summary.greatest_ms = std::nullopt;
    const int64_t lost = std::max<int64_t>(summary.sent - summary.received, 0);
    summary.received = std::max<int64_t>(summary.sent - lost - replies_, 0);
    const int64_t listed = std::ssize(probes_) - replies_;
    const int64_t unlisted = std::max<int64_t>(lost - listed, 0);
    summary.sent = summary.received + unlisted - Flush(unlisted, end.time);
  }
  from_start_ = false;
  for (const float ms : RoundTripsOf(summary)) Take({ms, end.time, end.line});
}

void PingRun::Finish(const std::vector<std::optional<float>>& round_trips, Probe end) {
  for (int64_t sequence = 0; sequence < std::ssize(round_trips); ++sequence) {
    Probe& probe = probes_.try_emplace(sequence, Probe{.line = end.line}).first->second;
    if (!probe.rtt_ms) probe.rtt_ms = round_trips[sequence];
  }
  Flush(0, end.time);
}

int64_t PingRun::Flush(int64_t most_losses, std::optional<absl::Time>& time) {
  const auto timed = std::ranges::find_if(
      probes_, [](const auto& entry) { return entry.second.time.has_value(); });
  if (timed != probes_.end()) time = timed->second.time;
  int64_t losses = 0;
  int64_t next = from_start_ || probes_.empty() ? 0 : probes_.begin()->first;
  for (const auto& [sequence, probe] : probes_) {
    if (probe.time) time = probe.time;
    const int64_t missing = std::min({sequence - next, most_losses - losses, kMaxSamplesPerCount});
    if (most_losses == INT64_MAX && missing >= kGapToReport) {
      tally_->Warn(probe.line, absl::StrCat(Count(missing, "probe"),
                                            " before this have no line, and are taken as lost: "
                                            "check that no part of the log is missing"));
    }
    for (int64_t i = 0; i < missing; ++i, ++losses) Take({kLost, time, probe.line});
    Take({probe.rtt_ms, time, probe.line});
    next = sequence + 1;
  }
  probes_.clear();
  replies_ = 0;
  from_start_ = false;
  return losses;
}

void PingRun::Take(const Probe& probe) {
  if (!probe.rtt_ms) return;
  pair_.rtt_ms = *probe.rtt_ms;
  pair_.time = probe.time;
  take_(pair_, probe.line);
}

}  // namespace uptier
