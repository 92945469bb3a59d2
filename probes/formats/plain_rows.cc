#include "probes/formats/plain_rows.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "base/stable_hash.h"
#include "base/timestamp.h"

namespace uptier {
namespace {

// Less text than this is not worth a thread.
constexpr size_t kBytesPerThread = size_t{256} << 10;

constexpr size_t kLeastBatches = 64;

// Returns the value of a plain decimal, 0 for an empty field, or nullopt for anything else. With up
// to 15 digits both the digits and the scale are exact, so their quotient is what strtod gives.
std::optional<float> ParseDecimal(string_view text) {
  constexpr size_t kMostDigits = 15;
  if (text.size() > kMostDigits || text == ".") return std::nullopt;
  uint64_t digits = 0;
  uint64_t scale = 0;
  for (const char c : text) {
    if (c == '.' && scale == 0) {
      scale = 1;
    } else if (c >= '0' && c <= '9') {
      digits = 10 * digits + (c - '0');
      scale *= 10;
    } else {
      return std::nullopt;
    }
  }
  const double ms = static_cast<double>(digits) / static_cast<double>(std::max<uint64_t>(scale, 1));
  return ms <= kMaxProbeMs ? std::optional(static_cast<float>(ms)) : std::nullopt;
}

// For a few bytes, a call to memcmp costs more than the comparison.
bool SameShortText(string_view a, string_view b) {
  size_t same = 0;
  while (same < a.size() && same < b.size() && a[same] == b[same]) ++same;
  return same == a.size() && same == b.size();
}

}  // namespace

// Parses the rows of one slice. A row mostly has the address or the time of the row before, and the
// PoPs mostly repeat in one order. Each of these guesses saves a look-up.
class PlainRows::Scanner {
 public:
  Scanner(const Inventory& pops, const Layout& layout)
      : pops_(pops), layout_(layout), successors_(pops.size()) {
    for (const char c : {layout.delimiter, '\n', '\r', '"', '#'})
      ends_field_[static_cast<uint8_t>(c)] = true;
  }

  // Parses rows until one is not plain. The slice's text must end with a line break.
  void Scan(Slice& slice) {
    for (const char* next = slice.text.begin(); next != slice.text.end() && ReadRow(next);) {
      slice.rows[hash_ & (slice.rows.size() - 1)].push_back(row_);
      if (row_.entry.unix_seconds != SampleSeries::kUntimed) slice.timed.push_back(row_.entry);
      ++slice.lines_taken;
      slice.bytes_taken = next - slice.text.begin();
    }
  }

 private:
  bool ReadRow(const char*& next) {
    const char* const start = next;
    for (const Field& field : layout_.fields) {
      const char* const begin = next;
      while (!ends_field_[static_cast<uint8_t>(*next)]) ++next;
      if (!ReadField(field, string_view(begin, next - begin))) return false;
      const bool last = &field == &layout_.fields.back();
      if (last && *next == '\r') ++next;
      if (*next++ != (last ? '\n' : layout_.delimiter)) return false;
    }
    return next - start <= ptrdiff_t{kMaxRecordBytes};
  }

  bool ReadField(Field field, string_view text) {
    switch (field) {
      case Field::kIgnored:
        return true;
      case Field::kMustBeEmpty:
        return text.empty();
      case Field::kProber:
        return ReadProber(text);
      case Field::kAddress:
        return ReadAddress(text);
      case Field::kWhen:
        return ReadTime(text);
      case Field::kRoundTrip:
        const std::optional<float> ms = ParseDecimal(text);
        row_.entry.rtt_ms = ms.value_or(0);
        return ms.has_value();
    }
    return false;
  }

  bool ReadProber(string_view text) {
    PopId& guess = successors_[row_.entry.pop];
    if (!SameShortText(pops_[guess].name, text)) {
      const PopId pop = pops_.Find(text);
      if (pop == kNoPop) return false;
      guess = pop;
    }
    row_.entry.pop = guess;
    return true;
  }

  bool ReadAddress(string_view text) {
    if (text == address_text_) return !text.empty();
    address_text_ = text;
    row_.address = IpAddress::TryParse(text).value_or(IpAddress());
    hash_ = StableHash(row_.address);
    return row_.address != IpAddress() && row_.address != AnyAddress();
  }

  bool ReadTime(string_view text) {
    if (text == std::exchange(time_text_, text)) return true;
    const absl::StatusOr<absl::Time> time = ParseTimestamp(text);
    // An entry keeps whole seconds, but the recording's clock does not, so a time with a fraction
    // is left to the general reader.
    row_.entry.unix_seconds =
        static_cast<uint32_t>(absl::ToUnixSeconds(time.value_or(absl::UnixEpoch())));
    return time.ok() && *time == absl::FromUnixSeconds(row_.entry.unix_seconds);
  }

  const Inventory& pops_;
  const Layout& layout_;
  std::array<bool, 256> ends_field_{};
  std::vector<PopId> successors_;
  string_view address_text_;
  uint64_t hash_ = 0;  // Of the row's address.
  string_view time_text_;
  Row row_ = {.entry = {.unix_seconds = SampleSeries::kUntimed}};
};

PlainRows::PlainRows(const Inventory& pops, RecordingClock& clock)
    : pops_(pops),
      clock_(clock),
      slices_(Processors()),
      batches_(std::bit_ceil(std::max(kLeastBatches, slices_.size()))) {}

LinesTaken PlainRows::Take(string_view text, size_t first_line, const Layout& layout) {
  const size_t threads = std::clamp<size_t>(text.size() / kBytesPerThread, 1, slices_.size());
  for (size_t i = 0; i < threads; ++i) {
    Slice& slice = slices_[i];
    slice.text = text.substr(0, text.substr(0, text.size() / (threads - i)).rfind('\n') + 1);
    slice.bytes_taken = slice.lines_taken = 0;
    slice.rows.resize(batches_.size());
    for (std::vector<Row>& rows : slice.rows) rows.clear();
    slice.timed.clear();
    text.remove_prefix(slice.text.size());
  }
  ForEachInParallel(threads, threads, [&](size_t i) { Scanner(pops_, layout).Scan(slices_[i]); });

  // What follows a row that is not plain may be inside its quotes, and is left for later.
  LinesTaken taken;
  size_t used = 0;
  for (bool whole = true; whole && used < threads; ++used) {
    const Slice& slice = slices_[used];
    for (size_t line = first_line + taken.lines; const SampleSeries::Entry& entry : slice.timed)
      clock_.Observe(absl::FromUnixSeconds(entry.unix_seconds), entry.pop, line++);
    taken.lines += slice.lines_taken;
    taken.bytes += slice.bytes_taken;
    whole = slice.bytes_taken == slice.text.size();
  }
  ForEachInParallel(batches_.size(), threads, [&](size_t index) {
    // The batch is filled as a local, which shares no cache line with another thread's.
    SampleBatch batch = std::move(batches_[index]);
    for (size_t i = 0; i < used; ++i) {
      for (const Row& row : slices_[i].rows[index]) batch.Add(row.address, row.entry);
    }
    batches_[index] = std::move(batch);
  });
  return taken;
}

void PlainRows::MoveInto(SampleWindow& window) && {
  for (SampleBatch& batch : batches_) window.Add(std::move(batch));
}

}  // namespace uptier
