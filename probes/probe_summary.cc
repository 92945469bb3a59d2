#include "probes/probe_summary.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace uptier {
namespace {

// A packed summary is its PoP, a mask, and then each *figure* whose bit is set in the mask. Any
// other figure has its default. Two more bits make the worst round's default the first or the last
// round, which with one sample in each it often is. The top five are the number of samples, or 0 if
// a unit with that number follows.
enum Figure : uint8_t { kLeast, kTypical, kFirst, kLast, kMean, kWorst, kAge, kLoss, kSetAside };
constexpr uint16_t kWorstIsFirst = 1 << 9;
constexpr uint16_t kWorstIsLast = 1 << 10;
constexpr int kSamplesShift = 11;
constexpr size_t kMostUnitsPerSummary = 3 + 2 * 9;
// Reading looks one figure past the last, so that it needs no branch.
constexpr size_t kUnitsOfPadding = 2;

uint32_t BitsOf(float value) { return std::bit_cast<uint32_t>(value); }

void PutSummary(const ProbeSummary& summary, uint32_t age_before, uint16_t*& out) {
  *out++ = summary.pop;
  uint16_t* const mask_at = out++;
  uint16_t mask =
      summary.samples < 1 << (16 - kSamplesShift) ? summary.samples << kSamplesShift : 0;
  if (mask == 0) *out++ = summary.samples;
  const auto put = [&](Figure figure, uint32_t bits, uint32_t usual) {
    std::memcpy(out, &bits, sizeof bits);
    const int differs = bits != usual ? 1 : 0;
    mask |= differs << figure;
    out += 2 * differs;
  };
  const uint32_t least = BitsOf(summary.least_ms);
  put(kLeast, least, 0);
  const float ms = summary.least_ms;
  if (summary == ProbeSummary{summary.pop, 1, 0, ms, ms, ms, ms, age_before}) {
    *mask_at = mask;
    return;
  }
  const uint32_t worst = BitsOf(summary.worst_round_ms);
  const bool worst_is_first = worst == BitsOf(summary.first_round_ms);
  const bool worst_is_last = worst == BitsOf(summary.last_round_ms);
  mask |= (worst_is_first ? kWorstIsFirst : 0) | (worst_is_last ? kWorstIsLast : 0);
  put(kTypical, BitsOf(summary.typical_ms), least);
  put(kFirst, BitsOf(summary.first_round_ms), least);
  put(kLast, BitsOf(summary.last_round_ms), least);
  put(kMean, BitsOf(summary.mean_round_ms), 0);
  put(kWorst, worst, worst_is_first || worst_is_last ? worst : 0);
  put(kAge, summary.age_seconds, age_before);
  put(kLoss, BitsOf(summary.loss), 0);
  put(kSetAside, BitsOf(summary.set_aside_ms), 0);
  *mask_at = mask;
}

// Reads the summaries of a PackedSummaries in turn.
class SummaryReader {
 public:
  explicit SummaryReader(const uint16_t* units) : in_(units) {}

  ProbeSummary operator()() {
    ProbeSummary summary = {*in_++};
    const uint16_t mask = *in_++;
    summary.samples = mask >> kSamplesShift != 0 ? mask >> kSamplesShift : *in_++;
    const auto take = [&](Figure figure, uint32_t usual) {
      uint32_t bits = 0;
      std::memcpy(&bits, in_, sizeof bits);
      const uint32_t present = mask >> figure & 1;
      in_ += 2 * present;
      return usual ^ ((bits ^ usual) & -present);
    };
    const auto ms = [](uint32_t bits) { return std::bit_cast<float>(bits); };
    const uint32_t least = take(kLeast, 0);
    summary.least_ms = summary.typical_ms = summary.first_round_ms = summary.last_round_ms =
        ms(least);
    summary.age_seconds = age_;
    if (mask == (1 << kSamplesShift | 1 << kLeast)) return summary;  // As in most recordings.

    summary.typical_ms = ms(take(kTypical, least));
    const uint32_t first = take(kFirst, least);
    const uint32_t last = take(kLast, least);
    summary.first_round_ms = ms(first);
    summary.last_round_ms = ms(last);
    summary.mean_round_ms = ms(take(kMean, 0));
    const auto if_set = [&](uint16_t bit, uint32_t bits) { return bits * ((mask & bit) / bit); };
    summary.worst_round_ms =
        ms(take(kWorst, if_set(kWorstIsFirst, first) | if_set(kWorstIsLast, last)));
    summary.age_seconds = age_ = take(kAge, age_);
    summary.loss = ms(take(kLoss, 0));
    summary.set_aside_ms = ms(take(kSetAside, 0));
    return summary;
  }

 private:
  const uint16_t* in_;
  uint32_t age_ = 0;
};

}  // namespace

// With no branch on the PoPs, which cannot be predicted.
const ProbeSummary* FindSummary(std::span<const ProbeSummary> summaries, PopId pop) {
  if (summaries.empty()) return nullptr;
  const ProbeSummary* first = summaries.data();
  for (size_t left = summaries.size(); left > 1; left -= left / 2)
    first += first[left / 2].pop <= pop ? left / 2 : 0;
  return first->pop == pop ? first : nullptr;
}

[[gnu::flatten]] PackedSummaries::PackedSummaries(std::span<const ProbeSummary> summaries) {
  if (summaries.empty()) return;
  thread_local std::vector<uint16_t> scratch;
  scratch.resize(
      std::max(scratch.size(), 1 + summaries.size() * kMostUnitsPerSummary + kUnitsOfPadding));
  uint16_t* out = scratch.data();
  *out++ = summaries.size();
  for (uint32_t age = 0; const ProbeSummary& summary : summaries)
    PutSummary(summary, std::exchange(age, summary.age_seconds), out);
  out = std::fill_n(out, kUnitsOfPadding, 0);
  units_ = SharedArray<uint16_t>(std::span<const uint16_t>(scratch.data(), out));
}

[[gnu::flatten]] SharedArray<ProbeSummary> PackedSummaries::Unpack() const {
  if (empty()) return {};
  return {size(), SummaryReader(units_.begin() + 1)};
}

[[gnu::flatten]] void PackedSummaries::Unpack(std::vector<ProbeSummary>& summaries) const {
  summaries.resize(size());
  if (!empty()) std::ranges::generate(summaries, SummaryReader(units_.begin() + 1));
}

}  // namespace uptier
