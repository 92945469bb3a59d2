// The reader of each format behind probe_file.h. Each treats bad rows as ForEachProbe describes.

#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "probes/formats/probe_file.h"

namespace uptier {

// Counts a file's rows, so that every format treats bad ones alike.
class RowTally {
 public:
  RowTally(std::string source, Warnings& warnings)
      : source_(std::move(source)), warnings_(warnings) {}

  void Used(size_t rows = 1) { used_ += rows; }

  // Warns of a skipped row. The message of `problem` must already name the file and the line.
  void Skipped(const absl::Status& problem) {
    first_problem_.Update(problem);
    warnings_.Skipped(source_, "row", problem.message());
  }

  // Warns of a value at `line` that was left out of a row whose other values count.
  void SkippedValue(size_t line, const absl::Status& problem) {
    const absl::Status placed = Annotate(problem, absl::StrCat(source_, ":", line));
    first_problem_.Update(placed);
    warnings_.Skipped(source_, "value", placed.message());
  }

  // Warns of something doubtful at `line`, which is used all the same.
  void Warn(size_t line, string_view message) {
    warnings_.Add(absl::StrCat(source_, ":", line, ": ", message));
  }

  // Counts the row at `line` as used if `outcome` is OK, and otherwise as skipped.
  void Count(size_t line, const absl::Status& outcome) {
    outcome.ok() ? Used() : Skipped(Annotate(outcome, absl::StrCat(source_, ":", line)));
  }

  // Returns an error if no row was used.
  absl::Status Finish(size_t last_line) const {
    if (used_ > 0) return absl::OkStatus();
    return first_problem_.ok()
               ? BadInput(source_, ":", last_line, ": the file has no usable row")
               : BadInput(first_problem_.message(), ", and the file has no usable row");
  }

 private:
  const std::string source_;
  Warnings& warnings_;
  size_t used_ = 0;
  absl::Status first_problem_;
};

// Removes the first line of `text`, with its LF, CRLF or CR, and returns it without them.
string_view TakeLine(string_view& text);

// Returns the PoP that a file is named after, or kNoPop. "FRA.txt" and "FRA.monday.txt.gz" are both
// FRA's.
PopId PopOfFile(const std::string& path, const Inventory& pops);

// Returns `status` with the list of formats after its message. An OK status is unchanged.
absl::Status WithAcceptedFormats(const absl::Status& status);

class PlainRows;

// Returns an error unless `start`, the beginning of the file `name`, has the header of uptier's
// CSV.
absl::Status CheckCsvHeader(const std::string& name, string_view start);

// Reads uptier's own CSV. Unless `bulk` is null, most rows go to it and not to `take`.
absl::Status ReadCsvProbes(TextStream stream, const Inventory& pops, Warnings& warnings,
                           SampleSink take, PlainRows* bulk);

// Returns whether `line` shows that its file is from ping or fping.
bool IdentifiesPingLog(string_view line, const Inventory& pops);
absl::Status ReadPingLog(TextStream stream, const Inventory& pops, Warnings& warnings,
                         SampleSink take);

// Returns whether `start` begins with a JSON object, or an array of them.
bool LooksLikeJson(string_view start);
// Reads results of RIPE Atlas and series of Prometheus.
absl::Status ReadJsonProbes(TextStream stream, const Inventory& pops, Warnings& warnings,
                            SampleSink take);

// Returns Atlas's list of probes as an inventory, with each as a PoP that is named by its id.
absl::StatusOr<Inventory> ReadAtlasProbes(TextStream stream);

}  // namespace uptier
