// The quick way through a large CSV of probes.
//
// It takes only rows as a program writes them: unquoted, unpadded, with a known PoP, an address and
// a plain decimal. At any other it stops, and the general reader takes over, so the result is the
// same.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/format/csv_record.h"
#include "probes/formats/recording_clock.h"
#include "probes/sample_window.h"

namespace uptier {

class PlainRows {
 public:
  enum class Field : uint8_t { kIgnored, kProber, kAddress, kRoundTrip, kWhen, kMustBeEmpty };

  struct Layout {
    char delimiter;
    std::vector<Field> fields;
  };

  PlainRows(const Inventory& pops, RecordingClock& clock);

  // A Shortcut of csv_record.h.
  LinesTaken Take(string_view text, size_t first_line, const Layout& layout);

  void MoveInto(SampleWindow& window) &&;

 private:
  struct Row {
    IpAddress address;
    SampleWindow::Entry entry;
  };

  // One thread's part of the text. Aligned, so that threads do not write to one cache line.
  struct alignas(64) Slice {
    string_view text;
    size_t bytes_taken = 0;
    std::vector<Row> rows;
  };

  class Scanner;

  void AddShare(std::span<const Slice> slices, size_t share);

  const Inventory& pops_;
  RecordingClock& clock_;
  std::vector<Slice> slices_;
  std::vector<SampleWindow> shares_;  // Each address belongs to one, so threads fill them freely.
};

}  // namespace uptier
