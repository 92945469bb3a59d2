// Reads what fping prints. Before 5.0 it prints no line for a loss, and no version does for a probe
// that it could not send.
//
//   [1767225600.25] 192.0.2.7 : [0], 64 bytes, 12.1 ms (12.1 avg, 0% loss)  -c, -C or -l
//   192.0.2.7 : 12.1 - 12.4                                                 -C
//   192.0.2.7 : xmt/rcv/%loss = 3/2/33%, min/avg/max = 12.1/12.2/12.4       -c, -l or -Q
//   192.0.2.7 is alive (12.1 ms)                                            -e

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/format/fields.h"
#include "base/text.h"
#include "probes/formats/ping_log.h"

namespace uptier {
namespace {

// Returns the two sides of "HOST : RESULT". RESULT is empty if the line has another form.
std::pair<string_view, string_view> SplitAtHost(string_view line) {
  const std::pair<string_view, string_view> sides = absl::StrSplit(line, absl::MaxSplits(" : ", 1));
  const string_view host = WithoutName(sides.first);
  if (host.find_first_of(" ,;\t\"") != string_view::npos) return {};
  return {host, Trim(sides.second)};
}

std::vector<string_view> WordsOf(string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

bool IsProbeResult(string_view result) {
  return absl::StartsWith(result, "[") && absl::StrContains(result, "], ");
}

bool IsListOfRoundTrips(string_view result) {
  const std::vector<string_view> words = WordsOf(result);
  const auto good = std::ranges::count_if(words, [](string_view word) {
    return word == "-" || ParseNumber(word, {0, kMaxProbeMs}, false).ok();
  });
  return good > 0 && 2 * good >= std::ssize(words);
}

// Returns whether the line reports a duplicate or an error. The results cover the same probe.
bool IsFpingNotice(string_view line) {
  return absl::StrContains(line, " : duplicate for [") ||
         absl::StrContains(line, " for ICMP Echo sent to ") ||
         absl::StrContains(line, ": error while sending ping");
}

// Returns whether the line is one of the totals of -s, such as "4 ICMP Echos sent".
bool IsFpingTotal(string_view line) {
  constexpr string_view kEndings[] = {
      " targets",    " alive",    " unreachable",      " unknown addresses", " for response)",
      " Echos sent", " received", " round trip time)", " real time)"};
  return ParseNumber(TextBetween(line, "", " "), {0, 1e12}, false).ok() &&
         std::ranges::any_of(kEndings, [&](string_view end) { return absl::EndsWith(line, end); });
}

// Returns whether the line is the time of day, such as "[12:00:00]", that begins a report of -Q.
bool IsReportHeading(string_view line) {
  return line.size() == 10 && line[0] == '[' && line[3] == ':' && line[6] == ':' && line[9] == ']';
}

// Returns whether the running figures of a reply, "(12.1 avg, 75% loss)", show that every probe
// before it was lost.
bool IsFirstReply(string_view result, string_view rtt, int64_t sequence) {
  const std::optional<int64_t> loss = ParseCount(TextBetween(result, " avg, ", "% loss"));
  return TextBetween(result, " (", " avg") == rtt && loss >= 100 * sequence / (sequence + 1);
}

}  // namespace

bool FpingLines::Identifies(string_view line, const Inventory& pops) {
  const auto [host, result] = SplitAtHost(line);
  if (IsProbeResult(result) || absl::StartsWith(result, "xmt/rcv/") || IsFpingNotice(line))
    return true;
  if (absl::StrContains(line, " is alive (") && absl::StrContains(line, " ms)")) return true;
  if (absl::EndsWith(line, " is unreachable"))
    return ParseTarget(WithoutName(TextBetween(line, "", " is ")), pops).ok();
  return IsListOfRoundTrips(result) &&
         (absl::StrContains(host, '.') || ParseTarget(host, pops).ok());
}

bool FpingLines::Read(string_view line) {
  if (IsReportHeading(line)) {
    ++headings_;
    in_report_ = true;
    return true;
  }
  if (IsFpingNotice(line) || IsFpingTotal(line)) return true;
  const auto [host, result] = SplitAtHost(line);
  const bool has_counts = absl::StartsWith(result, "xmt/rcv/");
  in_report_ &= has_counts;
  if (result.empty()) return ReadVerdict(line);
  PingRun* run = log_.RunOf(host);
  if (run == nullptr) return true;
  if (has_counts) {
    ReadCounts(result, *run);
  } else if (absl::StartsWith(result, "[")) {
    ReadProbe(result, *run);
  } else {
    ReadList(result, *run);
  }
  return true;
}

bool FpingLines::ReadVerdict(string_view line) {
  const bool alive = absl::StrContains(line, " is alive");
  if (!alive && !absl::EndsWith(line, " is unreachable")) return false;
  const string_view rtt = TextBetween(line, " is alive (", " ms");
  if (alive && rtt.empty()) {
    log_.SkipLine(BadInput("it has no round trip: run fping with -C"));
  } else if (PingRun* run = log_.RunOf(TextBetween(line, "", " is "))) {
    run->Finish();
    run->Add(0, log_.ProbeHere(alive ? log_.RoundTrip(rtt) : kLost));
    run->Finish();
  }
  return true;
}

void FpingLines::ReadProbe(string_view result, PingRun& run) {
  const std::optional<int64_t> sequence = ParseCount(TextBetween(result, "[", "]"));
  if (!sequence) return log_.SkipLine(BadInput("it has no sequence number"));
  const bool lost = absl::StrContains(result, "timed out");
  const string_view rtt = TextBetween(result, " bytes, ", " ms");
  // A log of standard output alone has no summary between its runs, so a new run has to be told
  // from a duplicate.
  const bool first = !lost && IsFirstReply(result, rtt, *sequence);
  if (first ? run.has_reply() || run.Has(*sequence)
            : sequence == 0 && run.Has(0) && (lost || run.Has(1))) {
    run.Finish();
  }
  if (first) run.MarkStart();
  run.Add(*sequence, log_.ProbeHere(lost ? kLost : log_.RoundTrip(rtt)));
}

void FpingLines::ReadList(string_view result, PingRun& run) {
  std::vector<std::optional<float>> round_trips;
  for (const string_view word : WordsOf(result))
    round_trips.push_back(word == "-" ? kLost : log_.RoundTrip(word));
  SettleReports(run, std::ssize(round_trips));
  const bool answered = std::ranges::count(round_trips, kLost) < std::ssize(round_trips);
  run.Finish(round_trips, log_.EndHere(answered));
}

void FpingLines::ReadCounts(string_view result, PingRun& run) {
  const string_view counts = TextBetween(result, " = ", ",");
  const std::optional<PingSummary> summary =
      log_.Summary(TextBetween(counts, "", "/"), TextBetween(counts, "/", "/"),
                   TextBetween(result, "min/avg/max = ", " "));
  if (!summary) return;
  const PingRun::Probe end = log_.EndHere(summary->received > 0);
  // A report has one line for each target, so a second line is from the final summary.
  if (in_report_) {
    const auto [known, is_new] = reports_.try_emplace(&run);
    if (is_new) reported_.push_back(&run);
    in_report_ = std::exchange(known->second.heading, headings_) != headings_;
    if (in_report_) {
      if (run.last() < 0) known->second.list.emplace_back(*summary, end);
      return;
    }
  }
  SettleReports(run, summary->sent);
  run.Finish(*summary, end);
}

// Drops the reports if a summary of `sent` probes covers them. Otherwise they are from a run that
// was killed, and are passed on.
void FpingLines::SettleReports(PingRun& run, int64_t sent) {
  const auto known = reports_.find(&run);
  if (known == reports_.end()) return;
  for (const auto& [summary, end] : known->second.list) sent -= summary.sent;
  if (sent < 0) {
    PingRun killed = run.Another();
    for (const auto& [summary, end] : known->second.list) killed.Finish(summary, end);
  }
  known->second.list.clear();
}

void FpingLines::Finish() {
  for (PingRun* run : reported_) SettleReports(*run, 0);
}

}  // namespace uptier
