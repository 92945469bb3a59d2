#include "probes/formats/ping_log.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format/fields.h"
#include "base/text.h"
#include "base/timestamp.h"

namespace uptier {
namespace {

// Returns the time that -D printed, or "", and the rest of the line.
std::pair<string_view, string_view> SplitOffTime(string_view text) {
  // `ping -a` prints a bell after each reply.
  text = Trim(absl::StripSuffix(absl::StripPrefix(Trim(text), "\a"), "\a"));
  const size_t end = text.find("] ");
  if (!absl::StartsWith(text, "[") || end == string_view::npos) return {"", text};
  return {text.substr(1, end - 1), Trim(text.substr(end + 1))};
}

absl::StatusOr<absl::Time> ParseLineTime(string_view text) {
  // This is fping's --timestamp-format=ctime.
  if (absl::Time time; absl::ParseTime("%a %b %d %H:%M:%S %Y", text, &time, nullptr))
    return ParseTimestamp(FormatTimestamp(time));
  return ParseTimestamp(text);
}

}  // namespace

string_view TextBetween(string_view text, string_view before, string_view after) {
  const size_t start = text.find(before);
  if (start == string_view::npos) return "";
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

string_view WithoutName(string_view host) {
  const size_t open = host.rfind('(');
  return open == string_view::npos ? Trim(host) : TextBetween(host.substr(open), "(", ")");
}

string_view PingLog::StartLine(string_view text, size_t line) {
  line_ = line;
  std::tie(time_text_, text) = SplitOffTime(text);
  return text;
}

PingRun* PingLog::RunOf(string_view host) {
  const absl::StatusOr<Target> target = ParseTarget(WithoutName(host), pops_);
  if (target.ok())
    return &runs_.try_emplace(*target, Sample{.pop = pop_, .target = *target}, take_, tally_)
                .first->second;
  SkipLine(target.status());
  return nullptr;
}

std::optional<float> PingLog::RoundTrip(string_view text) {
  // A reply that was too quick for the printed digits is still no loss.
  constexpr double kLeastMs = 0.001;
  const absl::StatusOr<double> ms = ParseNumber(text, {0, kMaxProbeMs}, false);
  if (ms.ok()) return static_cast<float>(std::max(*ms, kLeastMs));
  tally_.SkippedValue(line_, Annotate(ms.status(), "round trip"));
  return std::nullopt;
}

std::optional<PingSummary> PingLog::Summary(string_view sent, string_view received,
                                            string_view figures) {
  if (!ParseCount(sent) || !ParseCount(received)) {
    SkipLine(BadInput(Quote(sent), " and ", Quote(received), " are not counts of packets"));
    return std::nullopt;
  }
  PingSummary summary = {.sent = *ParseCount(sent), .received = *ParseCount(received)};
  if (summary.received == 0) return summary;
  const std::vector<string_view> parts = absl::StrSplit(figures, '/');
  if (parts.size() < 3) {
    tally_.SkippedValue(line_, BadInput("the summary has no min/avg/max for its replies"));
    return summary;
  }
  summary.least_ms = RoundTrip(parts[0]);
  summary.mean_ms = RoundTrip(parts[1]);
  summary.greatest_ms = RoundTrip(parts[2]);
  return summary;
}

PingRun::Probe PingLog::ProbeHere(std::optional<float> rtt_ms) {
  if (time_text_.empty()) return {.rtt_ms = rtt_ms, .line = line_};
  if (const absl::StatusOr<absl::Time> time = ParseLineTime(time_text_); time.ok()) {
    latest_ = *time;
  } else {
    tally_.SkippedValue(line_, Annotate(time.status(), "time"));
  }
  return {rtt_ms, latest_, line_};
}

void PingLog::Finish() {
  for (auto& [target, run] : runs_) run.Finish();
}

bool IdentifiesPingLog(string_view line, const Inventory& pops) {
  line = SplitOffTime(line).second;
  return PingLines::Identifies(line) || FpingLines::Identifies(line, pops);
}

absl::Status ReadPingLog(TextStream stream, const Inventory& pops, Warnings& warnings,
                         SampleSink take) {
  const PopId pop = PopOfFile(stream.name(), pops);
  if (pop == kNoPop) {
    return BadInput(stream.name(),
                    ": ping and fping do not say where they ran, so name the file after that PoP, "
                    "as in ",
                    pops[0].name, ".txt");
  }
  ASSIGN_OR_RETURN(string_view rest, stream.PeekAll());
  RowTally tally(stream.name(), warnings);
  const auto count_and_take = [&](const Sample& sample, size_t line) {
    tally.Used();
    take(sample, line);
  };
  PingLog log(pop, pops, tally, count_and_take);
  PingLines ping(log);
  FpingLines fping(log);
  size_t number = 0;
  while (!rest.empty()) {
    const string_view line = log.StartLine(TakeLine(rest), ++number);
    if (line.empty() || absl::StartsWith(line, "#") || ping.Read(line) || fping.Read(line))
      continue;
    log.SkipLine(BadInput(Quote(line), " is not a result of ping or fping"));
  }
  ping.Finish();
  fping.Finish();
  log.Finish();
  return tally.Finish(number);
}

}  // namespace uptier
