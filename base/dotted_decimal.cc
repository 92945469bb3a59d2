#include "base/dotted_decimal.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "base/words.h"

#ifdef __x86_64__
#include <tmmintrin.h>
#endif

namespace uptier {
namespace {

constexpr size_t kShortestAddress = sizeof "0.0.0.0" - 1;
constexpr size_t kLongestAddress = sizeof "255.255.255.255" - 1;

int64_t ParseByLibrary(string_view text) {
  std::array<char, kLongestAddress + 1> terminated{};
  std::ranges::copy(text, terminated.begin());
  uint32_t bits = 0;
  if (std::ranges::count(text, '\0') > 0 || inet_pton(AF_INET, terminated.data(), &bits) != 1)
    return kNoDottedDecimal;
  return ntohl(bits);
}

#ifdef __x86_64__

// One of the 81 ways in which four octets can have one to three digits each.
struct OctetLengths {
  // Where each octet's hundreds, tens and ones are in the text, and then -1. A missing digit is -1.
  std::array<int8_t, 16> places{};
  std::array<int32_t, 4> least{};  // The least value of each octet that has no leading zero.
  uint32_t ends = 0;               // A bit for each dot's place, and one for the text's end.
};

// The least modulus under which no two values of `ends` are alike.
constexpr size_t kLengthSlots = 463;

constexpr auto kLengthsByEnds = [] {
  std::array<OctetLengths, kLengthSlots> all{};
  for (int way = 0; way < 81; ++way) {
    OctetLengths lengths;
    lengths.places.fill(-1);
    for (int octet = 0, rest = way, end = -1; octet < 4; ++octet, rest /= 3) {
      const int digits = 1 + rest % 3;
      end += digits + 1;
      lengths.ends |= 1 << end;
      lengths.least[octet] = std::array{0, 10, 100}[digits - 1];
      for (int back = 1; back <= digits; ++back)
        lengths.places[4 * octet + 3 - back] = static_cast<int8_t>(end - back);
    }
    all[lengths.ends % kLengthSlots] = lengths;
  }
  return all;
}();

// NOLINTBEGIN(portability-simd-intrinsics): other processors take ParseByLibrary.
[[gnu::target("ssse3")]] int64_t ParseByShuffle(string_view text) {
  const size_t size = text.size();
  const uint64_t head = LoadWord(text.data(), std::min<size_t>(size, 8));
  const uint64_t tail =
      size < 8 ? 0 : LoadWord(text.end() - 8, 8) >> 8 >> 8 * (kLongestAddress - size);
  const __m128i bytes = _mm_set_epi64x(static_cast<int64_t>(tail), static_cast<int64_t>(head));
  const __m128i values = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
  const uint32_t dots = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('.')));
  const uint32_t digits =
      _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(values, _mm_set1_epi8(9)), values));
  const uint32_t ends = dots | 1U << size;
  const OctetLengths& lengths = kLengthsByEnds[ends % kLengthSlots];
  if ((dots | digits) != (1U << size) - 1 || lengths.ends != ends) return kNoDottedDecimal;

  const auto load = [](const auto& array) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(array.data()));
  };
  const __m128i hundreds_tens_ones = _mm_set1_epi32(100 | 10 << 8 | 1 << 16);
  const __m128i octets = _mm_madd_epi16(
      _mm_maddubs_epi16(_mm_shuffle_epi8(values, load(lengths.places)), hundreds_tens_ones),
      _mm_set1_epi16(1));
  const __m128i bad = _mm_or_si128(_mm_cmpgt_epi32(octets, _mm_set1_epi32(UINT8_MAX)),
                                   _mm_cmplt_epi32(octets, load(lengths.least)));
  if (_mm_movemask_epi8(bad) != 0) return kNoDottedDecimal;
  return static_cast<uint32_t>(
      _mm_cvtsi128_si32(_mm_shuffle_epi8(octets, _mm_set1_epi32(12 | 8 << 8 | 4 << 16))));
}
// NOLINTEND(portability-simd-intrinsics)

#endif

}  // namespace

int64_t ParseDottedDecimal(string_view text) {
  if (text.size() < kShortestAddress || text.size() > kLongestAddress) return kNoDottedDecimal;
#ifdef __x86_64__
  if (__builtin_cpu_supports("ssse3")) return ParseByShuffle(text);
#endif
  return ParseByLibrary(text);
}

}  // namespace uptier
