#include "probes/formats/plain_rows.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/dotted_decimal.h"
#include "base/parallel.h"
#include "base/timestamp.h"
#include "base/words.h"

namespace uptier {
namespace {

// Less text than this is not worth a thread.
constexpr size_t kBytesPerThread = size_t{256} << 10;

constexpr size_t kLeastBatches = 64;

// Maps `key` to a number below `count`, evenly, by Fibonacci hashing.
size_t Spread(uint64_t key, size_t count) {
  return (key * 0x9E37'79B9'7F4A'7C15 >> 32) * count >> 32;
}

struct Decimal {
  uint64_t digits = 0;
  double scale = 1;
};

// Reads a decimal of any length up to 15, where both the digits and the scale are still exact.
std::optional<Decimal> ReadLongDecimal(string_view text) {
  constexpr size_t kMostDigits = 15;
  if (text.size() > kMostDigits || text == ".") return std::nullopt;
  Decimal decimal;
  for (bool in_fraction = false; const char c : text) {
    if (c == '.' && !std::exchange(in_fraction, true)) continue;
    if (c < '0' || c > '9') return std::nullopt;
    decimal = {10 * decimal.digits + (c - '0'), in_fraction ? 10 * decimal.scale : 1};
  }
  return decimal;
}

// Like ReadLongDecimal, and far quicker for the usual few digits on each side of a point.
std::optional<Decimal> ReadDecimal(string_view text) {
  if (text.size() < 2 || text.size() > 8) return ReadLongDecimal(text);
  const uint64_t word = LoadWord(text.data(), text.size());
  const size_t whole = LeadingDigits(word);
  if (whole == text.size()) return Decimal{ValueOfDigits(word, whole)};
  const uint64_t before_point = (uint64_t{1} << 8 * whole) - 1;
  const uint64_t joined = (word & before_point) | (word >> 8 & ~before_point);
  const size_t digits = text.size() - 1;
  if (text[whole] != '.' || LeadingDigits(joined) != digits) return std::nullopt;
  static constexpr double kScales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  return Decimal{ValueOfDigits(joined, digits), kScales[digits - whole]};
}

}  // namespace

// Parses the rows of one slice.
class PlainRows::Scanner {
 public:
  Scanner(const Inventory& pops, const Layout& layout) : pops_(pops), layout_(layout) {}

  // Parses rows until one is not plain. The slice's text must end with a line break.
  [[gnu::flatten]] void Scan(Slice& slice) {
    const bool has_times = std::ranges::count(layout_.fields, Field::kWhen) > 0;
    for (const char* next = slice.text.begin(); next != slice.text.end();) {
      // A local stays in registers, and so is stored just once.
      Row row = {};
      if (!ReadRow(next, slice.text.end(), row)) return;
      const absl::uint128 bits = row.address.bits();
      const uint64_t key = absl::Uint128High64(bits) ^ absl::Uint128Low64(bits);
      Row& kept = slice.rows[Spread(key, slice.rows.size())].emplace_back();
      kept.address = IpAddress(bits);
      kept.entry = {unix_seconds_, row.entry.rtt_ms, row.entry.pop};
      if (has_times) slice.timed.push_back(kept.entry);
      ++slice.lines_taken;
      slice.bytes_taken = next - slice.text.begin();
    }
  }

 private:
  // A field is cut at the one character that should end it. Any other that has a meaning in CSV
  // then makes the field bad.
  bool ReadRow(const char*& next, const char* end, Row& row) {
    const char* const start = next;
    for (const Field& field : layout_.fields) {
      const bool last = &field == &layout_.fields.back();
      const auto* const stop =
          static_cast<const char*>(std::memchr(next, last ? '\n' : layout_.delimiter, end - next));
      if (stop == nullptr) return false;
      const bool has_return = last && stop != next && stop[-1] == '\r';
      if (!ReadField(field, string_view(next, stop - next - (has_return ? 1 : 0)), row))
        return false;
      next = stop + 1;
    }
    return next - start <= ptrdiff_t{kMaxRecordBytes};
  }

  bool ReadField(Field field, string_view text, Row& row) {
    switch (field) {
      case Field::kIgnored:
        return IsBare(text);
      case Field::kMustBeEmpty:
        return text.empty();
      case Field::kProber:
        return ReadProber(text, row);
      case Field::kAddress:
        return ReadAddress(text, row);
      case Field::kWhen:
        return ReadTime(text);
      case Field::kRoundTrip:
        return ReadRoundTrip(text, row);
    }
    return false;
  }

  bool IsBare(string_view text) const {
    return std::ranges::none_of(text, [this](char c) {
      return c == layout_.delimiter || c == '\n' || c == '\r' || c == '"' || c == '#';
    });
  }

  // The quotient is what strtod gives. An empty field is 0.
  static bool ReadRoundTrip(string_view text, Row& row) {
    const std::optional<Decimal> decimal = ReadDecimal(text);
    if (!decimal) return false;
    const double ms = static_cast<double>(static_cast<int64_t>(decimal->digits)) / decimal->scale;
    row.entry.rtt_ms = static_cast<float>(ms);
    return ms <= kMaxProbeMs;
  }

  bool ReadProber(string_view text, Row& row) {
    const auto look_up = [&] { return IsBare(text) ? pops_.Find(text) : kNoPop; };
    if (text.empty() || text.size() >= 8) return (row.entry.pop = look_up()) != kNoPop;
    const uint64_t word = LoadWord(text.data(), text.size()) | uint64_t{text.size()} << 56;
    auto& [name, pop] = short_names_[Spread(word, short_names_.size())];
    if (std::exchange(name, word) != word) pop = look_up();
    return (row.entry.pop = pop) != kNoPop;
  }

  // Rows that are grouped by origin repeat their address. Its first word is compared first, since
  // in other orders that differs predictably, and the length does not.
  bool ReadAddress(string_view text, Row& row) {
    const uint64_t word = LoadWord(text.data(), std::min<size_t>(text.size(), 8));
    if (std::exchange(address_word_, word) == word && !text.empty() && text == address_text_) {
      row.address = address_;
      return true;
    }
    if (!ParseAddress(text, row)) return false;
    address_text_ = text;
    address_ = row.address;
    return true;
  }

  static bool ParseAddress(string_view text, Row& row) {
    if (const int64_t bits = ParseDottedDecimal(text); bits != kNoDottedDecimal) {
      row.address = IpAddress::V4(bits);
      return bits != 0;
    }
    const std::optional<IpAddress> address = IpAddress::TryParse(text);
    if (!address) return false;
    row.address = *address;
    return *address != IpAddress() && *address != AnyAddress();
  }

  [[gnu::noinline]] bool ReadTime(string_view text) {
    if (text == std::exchange(time_text_, text)) return true;  // As in one round.
    if (!IsBare(text)) return false;
    const absl::StatusOr<absl::Time> time = ParseTimestamp(text);
    // An entry keeps whole seconds, but the recording's clock does not, so a time with a fraction
    // is left to the general reader.
    unix_seconds_ = static_cast<uint32_t>(absl::ToUnixSeconds(time.value_or(absl::UnixEpoch())));
    return time.ok() && *time == absl::FromUnixSeconds(unix_seconds_);
  }

  const Inventory& pops_;
  const Layout& layout_;
  // A cache of the PoPs whose names fit into a word with their length.
  std::array<std::pair<uint64_t, PopId>, 2048> short_names_{};
  uint64_t address_word_ = 0;
  string_view address_text_;
  IpAddress address_;  // Of `address_text_`.
  string_view time_text_;
  uint32_t unix_seconds_ = SampleSeries::kUntimed;  // Of `time_text_`.
};

PlainRows::PlainRows(const Inventory& pops, RecordingClock& clock)
    : pops_(pops),
      clock_(clock),
      slices_(Processors()),
      batches_(std::max(kLeastBatches, slices_.size())) {}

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
    for (size_t line = first_line + taken.lines; const SampleSeries::Entry& entry : slice.timed) {
      if (entry.unix_seconds != SampleSeries::kUntimed)
        clock_.Observe(absl::FromUnixSeconds(entry.unix_seconds), entry.pop, line);
      ++line;
    }
    taken.lines += slice.lines_taken;
    taken.bytes += slice.bytes_taken;
    whole = slice.bytes_taken == slice.text.size();
  }
  ForEachInParallel(batches_.size(), threads, [&](size_t index) {
    // The batch is filled as a local, which shares no cache line with another thread's.
    SampleBatch batch = std::move(batches_[index]);
    for (size_t i = 0; i < used; ++i) batch.Add(slices_[i].rows[index]);
    batches_[index] = std::move(batch);
  });
  return taken;
}

void PlainRows::MoveInto(SampleWindow& window) && {
  for (SampleBatch& batch : batches_) window.Add(std::move(batch));
}

}  // namespace uptier
