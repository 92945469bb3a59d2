// Reads what `fping -C` prints: a line for each target at the end, and unless it has -q, one for
// each probe.
//
//   [1767225600.25] 192.0.2.7 : [0], 64 bytes, 12.1 ms (12.1 avg, 0% loss)
//   192.0.2.7 : 12.1 - 12.4

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format/fields.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "probes/formats/probe_formats.h"

namespace uptier {
namespace {

struct Line {
  size_t number = 0;
  string_view time;  // With -D.
  string_view target;
  std::vector<string_view> words;

  bool is_summary() const { return !absl::StartsWith(words.front(), "["); }
};

// Returns the parts of a line of results, or nullopt for anything else that fping prints, such as
// "ICMP Host Unreachable" and its -Q reports.
std::optional<Line> Split(string_view text) {
  const std::pair<string_view, string_view> halves =
      absl::StrSplit(text, absl::MaxSplits(" : ", 1));
  Line line = {.target = Trim(halves.first),
               .words = absl::StrSplit(Trim(halves.second), ' ', absl::SkipEmpty())};
  if (const size_t end = line.target.find("] ");
      absl::StartsWith(line.target, "[") && end != string_view::npos) {
    line.time = line.target.substr(1, end - 1);
    line.target = Trim(line.target.substr(end + 1));
  }
  // With -n and -A, the target is "name (address)".
  if (absl::ConsumeSuffix(&line.target, ")")) line.target.remove_prefix(line.target.rfind('(') + 1);
  if (line.words.empty() || line.target.find_first_of(" ,;\t") != string_view::npos)
    return std::nullopt;
  const char first = line.words.front().front();
  return first == '[' || first == '-' || absl::ascii_isdigit(first) ? std::optional(line)
                                                                    : std::nullopt;
}

absl::StatusOr<float> ParseRoundTrip(string_view word) {
  if (word == "-") return 0;
  ASSIGN_OR_RETURN(const double ms, ParseNumber(word, {0, kMaxProbeMs}, false));
  return static_cast<float>(ms);
}

absl::Status ReadLine(const Line& line, Sample sample, const Inventory& pops, SampleSink take) {
  ASSIGN_OR_RETURN(sample.target, ParseTarget(line.target, pops));
  std::vector<string_view> round_trips = line.words;
  if (!line.is_summary()) {
    const auto unit = std::ranges::find(line.words, "ms");
    if (unit == line.words.end() && std::ranges::count(line.words, "timed") == 0)
      return BadInput("it has neither a round trip nor a time-out");
    round_trips = {unit == line.words.end() ? "-" : *std::prev(unit)};
  }
  if (!line.time.empty()) {
    ASSIGN_OR_RETURN(sample.time, ParseTimestamp(line.time));
  }
  ASSIGN_OR_RETURN(const std::vector<float> values, ParseEach(round_trips, ParseRoundTrip));
  for (const float ms : values) {
    sample.rtt_ms = ms;
    take(sample, line.number);
  }
  return absl::OkStatus();
}

// Returns the PoP that a file is named after. "FRA.txt" and "FRA.monday.txt.gz" are both FRA's.
absl::StatusOr<PopId> PopOfFile(const std::string& path, const Inventory& pops) {
  for (std::filesystem::path name = std::filesystem::path(path).filename();; name = name.stem()) {
    if (const PopId pop = pops.Find(name.string()); pop != kNoPop) return pop;
    if (!name.has_extension())
      return BadInput(path,
                      ": fping does not say where it ran, so name the file after that PoP, as in ",
                      pops[0].name, ".txt");
  }
}

}  // namespace

bool LooksLikeFping(string_view start) {
  constexpr int kLinesTried = 20;
  int tried = 0;
  for (const string_view text : absl::StrSplit(start, '\n')) {
    const std::optional<Line> line = Split(text);
    if (line && (!line->is_summary() || ParseEach(line->words, ParseRoundTrip).ok())) return true;
    if (absl::StrContains(absl::AsciiStrToLower(text), "target") || ++tried == kLinesTried) break;
  }
  return false;
}

absl::Status ReadFping(TextStream stream, const Inventory& pops, Warnings& warnings,
                       SampleSink take) {
  ASSIGN_OR_RETURN(const PopId pop, PopOfFile(stream.name(), pops));
  ASSIGN_OR_RETURN(const string_view whole, stream.PeekAll());
  RowTally tally(stream.name(), warnings);
  std::set<string_view> itemised;  // Targets whose next summary only repeats their own lines.
  size_t number = 0;
  for (const string_view text : absl::StrSplit(whole, '\n')) {
    ++number;
    std::optional<Line> line = Split(text);
    if (!line || (line->is_summary() && itemised.erase(line->target) > 0)) continue;
    if (!line->is_summary()) itemised.insert(line->target);
    line->number = number;
    tally.Count(number, ReadLine(*line, {.pop = pop}, pops, take));
  }
  return tally.Finish(number);
}

}  // namespace uptier
