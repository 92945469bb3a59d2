// Reads what iputils ping prints. Only -O and ICMP errors give a loss a line of its own.
//
//   PING www.example (192.0.2.7) 56(84) bytes of data.
//   [1767225600.25] 64 bytes from www.example (192.0.2.7): icmp_seq=1 ttl=57 time=12.1 ms
//   --- www.example ping statistics ---
//   2 packets transmitted, 1 received, 50% packet loss, time 1001ms
//   rtt min/avg/max/mdev = 12.100/12.100/12.100/0.000 ms

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "base/text.h"
#include "probes/formats/ping_log.h"

namespace uptier {
namespace {

bool IsPingHeading(string_view line) {
  return absl::StartsWith(line, "PING ") &&
         (absl::EndsWith(line, " bytes of data.") || absl::EndsWith(line, " data bytes"));
}

bool IsPingReply(string_view line) {
  return absl::StrContains(line, " bytes from ") && absl::StrContains(line, "seq=");
}

bool IsPingLoss(string_view line) {
  return absl::StartsWith(line, "no answer yet for ") ||
         (absl::StartsWith(line, "From ") && absl::StrContains(line, " icmp_seq="));
}

// Returns whether the line adds nothing to the replies and the summary.
bool IsPingNotice(string_view line) {
  return absl::StrContains(line, "ping: sendmsg: ") ||
         absl::StrContains(line, "ping: local error: ") || absl::StartsWith(line, "pipe ") ||
         line == "^C" || line.find_first_not_of(".\b EC") == string_view::npos;  // The last is -f.
}

}  // namespace

bool PingLines::Identifies(string_view line) { return IsPingHeading(line) || IsPingReply(line); }

bool PingLines::Read(string_view line) {
  const string_view figures = TextBetween(TextBetween(line, " min/avg/max", " ms"), " = ", " ");
  if (!counts_.empty()) {
    const bool completes = absl::StartsWith(line, "rtt ") || absl::StartsWith(line, "round-trip ");
    EndRun(completes ? figures : "");
    if (completes) return true;
  }
  if (IsPingHeading(line)) {
    ReadHeading(line);
  } else if (IsPingReply(line)) {
    ReadReply(line);
  } else if (IsPingLoss(line)) {
    if (current_ == nullptr) return false;
    AddProbe(line, kLost, *current_);
  } else if (absl::EndsWith(line, " ping statistics ---")) {
    const auto named = by_name_.find(TextBetween(line, "--- ", " "));
    if (named != by_name_.end()) current_ = named->second;
    if (current_ == nullptr) current_ = log_.RunOf(TextBetween(line, "--- ", " "));
  } else if (absl::StrContains(line, " packets transmitted, ")) {
    if (current_ == nullptr) return false;
    counts_ = line;
  } else {
    return IsPingNotice(line);
  }
  return true;
}

void PingLines::ReadHeading(string_view line) {
  // For IPv6, older versions print "PING name(reverse name (address)) 56 data bytes".
  const string_view host = TextBetween(line, "PING ", ")");
  current_ = log_.RunOf(host);
  by_name_[Trim(TextBetween(host, "", "("))] = current_;
  if (current_ == nullptr) return;
  current_->Finish();
  current_->MarkStart();
  // BusyBox's ping has a colon here, and counts from 0.
  first_sequence_ = absl::StrContains(line, "): ") ? 0 : 1;
}

void PingLines::ReadReply(string_view line) {
  if (absl::StrContains(line, "(DUP!)") || absl::StrContains(line, "(BAD CHECKSUM!)")) return;
  PingRun* run = log_.RunOf(TextBetween(line, " bytes from ", ": "));
  if (run == nullptr) return;
  // Another address may answer for the target. It may also be the target of a second ping that
  // writes to the same file.
  if (!run->from_start() && current_ != nullptr && current_->from_start()) run = current_;
  current_ = run;
  if (absl::StrContains(line, "(DIFFERENT ADDRESS!)")) {
    log_.SkipLine(BadInput("the reply is from another address than the target"));
    return AddProbe(line, std::nullopt, *run);
  }
  AddProbe(line, log_.RoundTrip(TextBetween(line, " time=", " ms")), *run);
}

void PingLines::AddProbe(string_view line, std::optional<float> rtt_ms, PingRun& run) {
  constexpr int64_t kSequenceNumbers = 1 << 16;
  constexpr int64_t kLatestReply = 1000;  // In probes that were sent after it.
  const std::optional<int64_t> printed = ParseCount(TextBetween(line, "seq=", " "));
  if (!printed) return log_.SkipLine(BadInput("it has no sequence number"));
  // Sequence numbers wrap around, so this is the first that fits from `earliest` on.
  const int64_t earliest = std::max<int64_t>(run.last() - kLatestReply, 0);
  const int64_t first = (*printed - first_sequence_) & (kSequenceNumbers - 1);
  int64_t sequence = earliest + ((first - earliest) & (kSequenceNumbers - 1));
  // Where a filter has removed the headings, only the numbers show that a new run has begun.
  if (!run.from_start() &&
      ((rtt_ms != kLost && run.Answered(sequence)) || sequence > run.last() + kLatestReply)) {
    run.Finish();
    sequence = first;
  }
  run.Add(sequence, log_.ProbeHere(rtt_ms));
}

void PingLines::EndRun(string_view figures) {
  const string_view counts = std::exchange(counts_, "");
  const std::optional<PingSummary> summary = log_.Summary(
      TextBetween(counts, "", " "), TextBetween(counts, " transmitted, ", " "), figures);
  PingRun& run = *std::exchange(current_, nullptr);
  summary ? run.Finish(*summary, log_.EndHere(summary->received > 0)) : run.Finish();
}

void PingLines::Finish() {
  if (!counts_.empty()) EndRun("");
}

}  // namespace uptier
