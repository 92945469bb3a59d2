// The fast path through a large CSV of probes.
//
// A *plain row* is one as a program writes it: unquoted, unpadded, with a known PoP, an address and
// a plain decimal. At any other row the fast path stops and the general reader takes over, so the
// result is the same.

#pragma once

#include <cstdint>
#include <vector>

#include "base/format/csv_record.h"
#include "probes/formats/recording_clock.h"
#include "probes/sample_window.h"

namespace uptier {

// Parses plain rows on several threads, and holds their samples until MoveInto. Not thread-safe.
class PlainRows {
 public:
  enum class Field : uint8_t { kIgnored, kProber, kAddress, kRoundTrip, kWhen, kMustBeEmpty };

  // A file's delimiter, and what each of its columns holds.
  struct Layout {
    char delimiter;
    std::vector<Field> fields;
  };

  PlainRows(const Inventory& pops, RecordingClock& clock);

  // Takes the plain rows at the start of `text`, and returns how many lines and bytes they span. It
  // serves as a Shortcut of base/format/csv_record.h.
  LinesTaken Take(string_view text, size_t first_line, const Layout& layout);

  // Adds the samples of every row that was taken to `window`.
  void MoveInto(SampleWindow& window) &&;

 private:
  using Row = SampleBatch::RoundTrip;

  // One thread's part of the text. Aligned, so that threads do not write to one cache line.
  struct alignas(64) Slice {
    string_view text;
    size_t bytes_taken = 0;
    size_t lines_taken = 0;
    std::vector<std::vector<Row>> rows;      // By the batch that they go to.
    std::vector<SampleSeries::Entry> timed;  // Each row's, in order, if the file has times.
  };

  class Scanner;

  const Inventory& pops_;
  RecordingClock& clock_;
  std::vector<Slice> slices_;
  // The samples so far. Each address hashes to one batch, so threads fill them with no lock, and
  // each is small enough to be grouped within a processor's cache.
  std::vector<SampleBatch> batches_;
};

}  // namespace uptier
