#include "edge/agent/traffic_reporter.h"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/os/digest.h"
#include "edge/agent/workers_group.h"

namespace uptier::edge {
namespace {

constexpr int kMostRowsPerBatch = 5000;
// Bounds the agent's memory while the service is down.
constexpr size_t kMostRowsHeld = 500'000;

// Returns the six words of a row's name. A cache wrote it, so it may have none.
std::vector<std::string> WordsOf(std::string_view name) {
  std::vector<std::string> words = absl::StrSplit(std::string(name), ',');
  if (words.size() != 6 || !std::ranges::all_of(name, absl::ascii_isgraph)) words.clear();
  return words;
}

}  // namespace

TrafficReporter::TrafficReporter(const AgentConfig& config, const Clock& clock)
    : node_(config.node),
      writers_(WorkersGroup(config.render)),
      clock_(clock),
      series_(RandomHex(8).value_or(absl::StrCat(absl::ToUnixNanos(clock.Now())))),
      counters_(config.state) {}

absl::Status TrafficReporter::Harvest() {
  const absl::MutexLock lock(&mutex_);
  std::error_code error = counters_.Create();
  if (!error && writers_ && geteuid() == 0) error = counters_.ShareWith(*writers_);
  if (error)
    return absl::InternalError(absl::StrCat("cannot make the file of counters: ", error.message()));
  const bool had_rows = !rows_.empty();
  const table::Counters::Harvested harvested =
      counters_.Harvest([&](std::string_view name, const table::Counts& counts)
                            ABSL_NO_THREAD_SAFETY_ANALYSIS { Take(name, counts); });
  totals_.dropped += harvested.dropped;
  if (!had_rows) rows_since_ = absl::FromUnixSeconds(harvested.since);
  return absl::OkStatus();
}

void TrafficReporter::Take(std::string_view name, const table::Counts& counts) {
  const std::vector<std::string> words = WordsOf(name);
  if (words.empty() || counts.count() == 0) return;
  if (words[1] == "timing") {
    uint64_t url = 0;
    if (timings_.size() >= kMostRowsPerBatch || !absl::SimpleAtoi(words[3], &url)) return;
    v1::ReportTrafficRequest::Timing& timing = *timings_.Add();
    timing.set_hostname(words[0]);
    timing.set_ip(words[2]);
    timing.set_url(url);
    timing.set_first_byte_ms(static_cast<float>(counts.first_byte_total_ms) /
                             static_cast<float>(counts.count()));
    return;
  }
  if (words[1] == "peer" || words[1] == "hub") served_peer_ = clock_.Now();
  totals_.counts[{words[1], words[2]}] += counts;
  if (rows_.size() < kMostRowsHeld || rows_.contains(name)) {
    rows_[std::string(name)] += counts;
  } else {
    totals_.dropped += counts.count();
  }
}

bool TrafficReporter::MakeBatch() {
  v1::ReportTrafficRequest& batch = unsent_.emplace();
  batch.set_node(node_);
  batch.set_series(series_);
  batch.set_batch(++batches_);
  const absl::MutexLock lock(&mutex_);
  unsent_since_ = rows_.empty() ? clock_.Now() : rows_since_;
  batch.mutable_timings()->Swap(&timings_);
  while (!rows_.empty() && batch.rows_size() < kMostRowsPerBatch) {
    const auto taken = rows_.extract(rows_.begin());
    const std::vector<std::string> words = WordsOf(taken.key());
    const table::Counts& counts = taken.mapped();
    v1::ReportTrafficRequest::Row& row = *batch.add_rows();
    row.set_hostname(words[0]);
    row.set_event(words[1]);
    row.set_result(words[2]);
    row.set_pop(words[3]);
    row.set_skipped(words[4]);
    row.set_fallback(words[5] == "1");
    row.set_count(counts.count());
    row.set_bytes(counts.bytes);
    row.set_errors(counts.errors);
    row.mutable_first_byte()->Add(counts.first_byte.begin(), counts.first_byte.end());
    row.set_first_byte_total_ms(counts.first_byte_total_ms);
  }
  return !rows_.empty();
}

absl::Status TrafficReporter::Report(
    absl::FunctionRef<absl::Status(const v1::ReportTrafficRequest&)> send) {
  for (bool more = true; more;) {
    more = unsent_.has_value() || MakeBatch();
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): It was just made.
    v1::ReportTrafficRequest& batch = *unsent_;
    batch.set_age_seconds(
        absl::ToInt64Seconds(std::max(clock_.Now() - unsent_since_, absl::ZeroDuration())));
    absl::Status sent = send(batch);
    // The service would refuse it for ever, and it would hold up all later ones.
    if (sent.ok() || absl::IsInvalidArgument(sent)) unsent_.reset();
    RETURN_IF_ERROR(sent);
  }
  return absl::OkStatus();
}

TrafficReporter::Totals TrafficReporter::totals() const {
  const absl::MutexLock lock(&mutex_);
  return totals_;
}

bool TrafficReporter::ServesPeers() const {
  const absl::MutexLock lock(&mutex_);
  return clock_.Now() - served_peer_ < kPeersQuietAfter;
}

}  // namespace uptier::edge
