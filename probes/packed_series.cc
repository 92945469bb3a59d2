#include "probes/packed_series.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace uptier {
namespace {

// Two varints, of up to 34 and 16 bits, and a float.
constexpr size_t kMostBytesPerEntry = 5 + 3 + sizeof(float);

void PutVarint(uint64_t value, uint8_t*& out) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<uint8_t>(value | 0x80);
  *out++ = static_cast<uint8_t>(value);
}

uint64_t TakeVarint(const uint8_t*& in) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    value |= uint64_t{*in & 0x7FU} << shift;
    if (*in++ < 0x80) return value;
  }
}

// ZigZag and UnZigZag give small steps of either sign small numbers.
uint64_t ZigZag(int64_t step) { return step < 0 ? -2 * step - 1 : 2 * step; }
uint32_t UnZigZag(uint64_t number) { return (number >> 1) ^ -(number & 1); }

}  // namespace

void PackedSeries::Pack(const SampleSeries& series) {
  thread_local std::vector<uint8_t> scratch;
  scratch.resize(std::max(scratch.size(), series.entries.size() * kMostBytesPerEntry));
  uint8_t* out = scratch.data();
  oldest_ = SampleSeries::kUntimed;
  newest_ = 0;
  SampleSeries::Entry last = {};
  for (const SampleSeries::Entry& entry : series.entries) {
    const bool new_pop = entry.pop != last.pop;
    PutVarint(ZigZag(int64_t{entry.unix_seconds} - last.unix_seconds) << 1 | (new_pop ? 1 : 0),
              out);
    if (new_pop) PutVarint(static_cast<PopId>(entry.pop - last.pop), out);
    std::memcpy(out, &entry.rtt_ms, sizeof entry.rtt_ms);
    out += sizeof entry.rtt_ms;
    oldest_ = std::min(oldest_, entry.unix_seconds);
    newest_ = std::max(newest_, entry.unix_seconds);
    last = entry;
  }
  round_trips_ = SharedArray<uint8_t>(std::span<const uint8_t>(scratch.data(), out));

  rest_ = {};
  if (series.zones.empty() && series.timings.empty()) return;
  rest_ = {SampleSeries{.zones = series.zones, .timings = series.timings}};
  for (const SampleSeries::ZoneEntry& zone : series.zones)
    oldest_ = std::min(oldest_, zone.unix_seconds);
  for (const auto& [zone, timed] : series.timings) {
    for (const SampleSeries::Entry& entry : timed) oldest_ = std::min(oldest_, entry.unix_seconds);
  }
}

[[gnu::flatten]] void PackedSeries::Unpack(SampleSeries& series) const {
  series.entries.clear();
  series.zones.clear();
  series.timings.clear();
  SampleSeries::Entry entry = {};
  const uint8_t* const end = round_trips_.end();
  for (const uint8_t* in = round_trips_.begin(); in != end; in += sizeof entry.rtt_ms) {
    const uint64_t step = TakeVarint(in);
    entry.unix_seconds += UnZigZag(step >> 1);
    if ((step & 1) != 0) entry.pop += TakeVarint(in);
    std::memcpy(&entry.rtt_ms, in, sizeof entry.rtt_ms);
    series.entries.push_back(entry);
  }
  if (!rest_.empty()) series.Add(rest_.front());
}

bool PackedSeries::has_samples() const {
  return !round_trips_.empty() || (!rest_.empty() && !rest_.front().timings.empty());
}

}  // namespace uptier
