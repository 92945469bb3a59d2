#include <optional>
#include <string>
#include <vector>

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

// Reads the rows of one file, remembering the last time since a round's rows share theirs.
class RowParser {
 public:
  RowParser(const CsvReader& csv, const Inventory& pops) : csv_(csv), pops_(pops) {}

  absl::StatusOr<Sample> Parse() {
    Sample sample = {.pop = pops_.Find(csv_[kPop])};
    if (sample.pop == kNoPop) {
      return BadInput("PoP ", Quote(csv_[kPop]), " is not in the inventory");
    }
    ASSIGN_OR_RETURN(sample.target, ParseTarget(csv_[kTarget], pops_));
    ASSIGN_OR_RETURN(const std::optional<float> rtt_ms, ParseMilliseconds(kRtt));
    sample.rtt_ms = rtt_ms.value_or(0);
    ASSIGN_OR_RETURN(sample.ttfb_ms, ParseMilliseconds(kTtfb));
    ASSIGN_OR_RETURN(sample.zone, Zone::ParseOptional(csv_.Optional(kZone)));
    if (csv_[kTime] != last_time_text_) {
      if (IsMissingValue(csv_[kTime])) return sample;
      ASSIGN_OR_RETURN(last_time_, Annotate(ParseTimestamp(csv_[kTime]), "time"));
      last_time_text_ = std::string(csv_[kTime]);
    }
    sample.time = last_time_;
    return sample;
  }

 private:
  // Returns the time in `column`, or nullopt for a loss, which probers write as an empty field, 0
  // or -1.
  absl::StatusOr<std::optional<float>> ParseMilliseconds(size_t column) const {
    if (IsMissingValue(csv_[column])) return std::nullopt;
    ASSIGN_OR_RETURN(const double ms, csv_.Number(column, {-kMaxProbeMs, kMaxProbeMs}));
    if (ms <= 0) return std::nullopt;
    return static_cast<float>(ms);
  }

  const CsvReader& csv_;
  const Inventory& pops_;
  std::string last_time_text_;
  std::optional<absl::Time> last_time_;
};

}  // namespace

absl::Status ReadCsvProbes(TextStream stream, const Inventory& pops, Warnings& warnings,
                           SampleSink take, PlainRows* bulk) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  RowParser parser(csv, pops);
  RowTally tally(csv.source(), warnings);
  const auto read_row = [&]() -> absl::Status {
    // No field of a probe has a line break, so two stray quotes have probably paired up.
    if (csv.lines_in_row() > 1)
      return BadInput("quotes join ", csv.lines_in_row(), " lines into one row");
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
