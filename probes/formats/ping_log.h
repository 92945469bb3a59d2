// A *ping log* is a text file of what ping or fping printed, from any number of runs. This is what
// the readers of the two programs' lines share.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "probes/formats/ping_run.h"
#include "probes/formats/probe_formats.h"

namespace uptier {

// Returns the text between the first `before` and the next `after` or the end. Returns "" if there
// is no `before`.
string_view TextBetween(string_view text, string_view before, string_view after);

// Returns the address in "name (address)", and any other text as it is.
string_view WithoutName(string_view host);

// The open runs of a log, and the line that is being read. A method that reads part of the line
// warns if that part is bad.
class PingLog {
 public:
  PingLog(PopId pop, const Inventory& pops, RowTally& tally, SampleSink take)
      : pop_(pop), pops_(pops), tally_(tally), take_(take) {}

  // Moves to a line. Returns it without its padding, and without the time that -D prints.
  string_view StartLine(string_view text, size_t line);

  // Returns the run for the target that `host` names. If there is no such target, skips the line
  // and returns null.
  PingRun* RunOf(string_view host);

  // Returns the round trip of a reply, which is never kLost.
  std::optional<float> RoundTrip(string_view text);

  // Returns a summary from its counts and from round trips such as "1.0/1.5/2.0". If a count is
  // bad, skips the line and returns nullopt.
  std::optional<PingSummary> Summary(string_view sent, string_view received, string_view figures);

  // Returns a probe with this line's number and time.
  PingRun::Probe ProbeHere(std::optional<float> rtt_ms);

  // Returns the `end` for PingRun::Finish. A run with no reply may have no line with a time, and
  // then takes the log's latest, so that its losses do not count as current for ever.
  PingRun::Probe EndHere(bool answered) const {
    return {.time = answered ? std::nullopt : latest_, .line = line_};
  }

  void SkipLine(const absl::Status& problem) { tally_.Count(line_, problem); }

  // Finishes the runs that have had no summary.
  void Finish();

 private:
  const PopId pop_;
  const Inventory& pops_;
  RowTally& tally_;
  const SampleSink take_;
  std::map<Target, PingRun> runs_;
  size_t line_ = 0;
  string_view time_text_;
  std::optional<absl::Time> latest_;
};

// Reads the lines of fping 4 and 5.
class FpingLines {
 public:
  explicit FpingLines(PingLog& log) : log_(log) {}

  // Returns whether `line` shows that its file is from fping.
  static bool Identifies(string_view line, const Inventory& pops);

  // Returns false if `line` is not one that fping prints.
  bool Read(string_view line);

  // Passes on the reports of -Q that no summary has covered.
  void Finish();

 private:
  // What -Q has printed for one target since its last summary.
  struct Reports {
    std::vector<std::pair<PingSummary, PingRun::Probe>> list;
    size_t heading = 0;  // The value of `headings_` at the last of them.
  };

  bool ReadVerdict(string_view line);
  void ReadProbe(string_view result, PingRun& run);
  void ReadList(string_view result, PingRun& run);
  void ReadCounts(string_view result, PingRun& run);
  void SettleReports(PingRun& run, int64_t sent);

  PingLog& log_;
  std::vector<PingRun*> reported_;  // The keys of `reports_`, in the order of the file.
  std::map<PingRun*, Reports> reports_;
  size_t headings_ = 0;  // How many times -Q has printed the time of day.
  bool in_report_ = false;
};

// Reads the lines of iputils ping.
class PingLines {
 public:
  explicit PingLines(PingLog& log) : log_(log) {}

  // Returns whether `line` shows that its file is from ping.
  static bool Identifies(string_view line);

  // Returns false if `line` is not one that ping prints.
  bool Read(string_view line);

  // Passes on a summary whose line of round trips has not come.
  void Finish();

 private:
  void ReadHeading(string_view line);
  void ReadReply(string_view line);
  void AddProbe(string_view line, std::optional<float> rtt_ms, PingRun& run);
  void EndRun(string_view figures);

  PingLog& log_;
  PingRun* current_ = nullptr;
  std::map<string_view, PingRun*> by_name_;  // By the name in the heading.
  int64_t first_sequence_ = 1;
  string_view counts_;  // A summary's first line, while its round trips are awaited.
};

}  // namespace uptier
