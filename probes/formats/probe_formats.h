// The reader of each format behind probe_file.h. Each treats bad rows as ForEachProbe describes. A
// LooksLike function returns whether `start`, the beginning of a file, is in its format.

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

class PlainRows;

// Reads uptier's own CSV. Unless `bulk` is null, most rows go to it and not to `take`.
absl::Status ReadCsvProbes(TextStream stream, const Inventory& pops, Warnings& warnings,
                           SampleSink take, PlainRows* bulk);

bool LooksLikeFping(string_view start);
absl::Status ReadFping(TextStream stream, const Inventory& pops, Warnings& warnings,
                       SampleSink take);

bool LooksLikeJson(string_view start);
absl::Status ReadAtlasResults(TextStream stream, const Inventory& pops, Warnings& warnings,
                              SampleSink take);

// Returns Atlas's list of probes as an inventory, with each as a PoP that is named by its id.
absl::StatusOr<Inventory> ReadAtlasProbes(TextStream stream);

}  // namespace uptier
