#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/format/csv.h"
#include "base/format/fields.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "probes/formats/plain_rows.h"
#include "probes/formats/probe_formats.h"

namespace uptier {
namespace {

enum { kPop, kTarget, kRtt, kTime, kTtfb, kZone };
constexpr CsvColumn kColumns[] = {
    {.name = "pop", .alias = "colo"},
    {.name = "target"},
    {.name = "rtt_ms"},
    {.name = "time", .alias = "timestamp", .optional = true},
    {.name = "ttfb_ms", .optional = true},
    {.name = "zone", .optional = true},
};

bool IsWordForLoss(string_view text) {
  constexpr string_view kWords[] = {"*", "timeout", "timed out", "lost", "loss", "unreachable"};
  return std::ranges::any_of(
      kWords, [text](string_view word) { return absl::EqualsIgnoreCase(text, word); });
}

// Reads the rows of one file, remembering the last time since a round's rows share theirs.
class RowParser {
 public:
  RowParser(const CsvReader& csv, const Inventory& pops, RowTally& tally)
      : csv_(csv), pops_(pops), tally_(tally) {}

  absl::StatusOr<Sample> Parse() {
    Sample sample = {.pop = pops_.Find(csv_[kPop])};
    if (sample.pop == kNoPop) {
      return BadInput("PoP ", Quote(csv_[kPop]), " is not in the inventory");
    }
    ASSIGN_OR_RETURN(sample.target, ParseTarget(csv_[kTarget], pops_));
    ASSIGN_OR_RETURN(const std::optional<float> rtt_ms, ParseMilliseconds(kRtt));
    sample.rtt_ms = rtt_ms.value_or(0);
    ASSIGN_OR_RETURN(sample.time, ParseTime());
    AddTiming(sample);
    return sample;
  }

 private:
  // A bad time makes a bad row, since a sample without its time would count as current.
  absl::StatusOr<std::optional<absl::Time>> ParseTime() {
    if (csv_[kTime] != last_time_text_) {
      if (IsMissingValue(csv_[kTime])) return std::nullopt;
      ASSIGN_OR_RETURN(last_time_, Annotate(ParseTimestamp(csv_[kTime]), "time"));
      last_time_text_ = std::string(csv_[kTime]);
    }
    return last_time_;
  }

  // Adds the zone and the time to the first byte, or warns of a bad one. A timing goes with its
  // zone, since without one it would count for every zone.
  void AddTiming(Sample& sample) {
    const absl::StatusOr<Zone> zone = Zone::ParseOptional(csv_.Optional(kZone));
    const absl::StatusOr<std::optional<float>> ttfb_ms = ParseMilliseconds(kTtfb);
    if (!ttfb_ms.ok()) tally_.SkippedValue(csv_.line(), ttfb_ms.status());
    if (zone.ok()) {
      sample.zone = *zone;
      sample.ttfb_ms = ttfb_ms.value_or(std::nullopt);
      return;
    }
    tally_.SkippedValue(csv_.line(), zone.status());
    if (ttfb_ms.value_or(std::nullopt))
      tally_.SkippedValue(csv_.line(), BadInput("ttfb_ms belongs to a bad zone"));
  }

  // Returns the time in `column`, or nullopt for a loss, which probers write as an empty field, 0,
  // -1 or a word.
  absl::StatusOr<std::optional<float>> ParseMilliseconds(size_t column) const {
    if (IsMissingValue(csv_[column])) return std::nullopt;
    const absl::StatusOr<double> ms = csv_.Number(column, {-kMaxProbeMs, kMaxProbeMs});
    if (!ms.ok() && !IsWordForLoss(csv_[column])) return ms.status();
    if (ms.value_or(0) <= 0) return std::nullopt;
    return static_cast<float>(*ms);
  }

  const CsvReader& csv_;
  const Inventory& pops_;
  RowTally& tally_;
  std::string last_time_text_;
  std::optional<absl::Time> last_time_;
};

}  // namespace

absl::Status CheckCsvHeader(const std::string& name, string_view start) {
  return CsvReader::Open(TextStream::FromBytes(name, std::string(start), kMaxProbeFileBytes),
                         kColumns)
      .status();
}

absl::Status ReadCsvProbes(TextStream stream, const Inventory& pops, Warnings& warnings,
                           SampleSink take, PlainRows* bulk) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  csv.EndRowsAtLineBreaks();
  RowTally tally(csv.source(), warnings);
  RowParser parser(csv, pops, tally);
  const auto read_row = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Sample sample, parser.Parse());
    take(sample, csv.line());
    tally.Used();
    return absl::OkStatus();
  };

  PlainRows::Layout layout = {csv.delimiter(),
                              std::vector(csv.field_count(), PlainRows::Field::kIgnored)};
  using enum PlainRows::Field;
  for (const auto& [column, field] : {std::pair(kPop, kProber),
                                      {kTarget, kAddress},
                                      {kRtt, kRoundTrip},
                                      {kTime, kWhen},
                                      {kTtfb, kMustBeEmpty},
                                      {kZone, kMustBeEmpty}}) {
    if (csv.PositionOf(column) != string_view::npos) layout.fields[csv.PositionOf(column)] = field;
  }
  const auto take_plain = [&](string_view text, size_t line) {
    const LinesTaken taken = bulk->Take(text, line, layout);
    tally.Used(taken.lines);
    return taken;
  };
  RETURN_IF_ERROR(csv.ForEachRow(
      read_row, [&](const absl::Status& problem) { tally.Skipped(problem); },
      bulk == nullptr ? std::nullopt : std::optional<Shortcut>(take_plain)));
  return tally.Finish(csv.line());
}

}  // namespace uptier
