// Reads short text eight bytes at a time. A *word* is up to eight bytes of text in one integer, the
// first in its lowest byte, and zeros after the last. Nothing here branches on the text's content,
// which a processor could not predict for a column of addresses or round trips.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace uptier {

template <typename Integer>
Integer LoadLittleEndian(const char* bytes) {
  Integer value = 0;
  std::memcpy(&value, bytes, sizeof value);
  if constexpr (std::endian::native == std::endian::little) return value;
  return __builtin_bswap64(value) >> 8 * (8 - sizeof value);
}

// Returns the word of `size` bytes, which must be at most 8, and reads no other byte.
inline uint64_t LoadWord(const char* bytes, size_t size) {
  if (size >= 4) {
    return LoadLittleEndian<uint32_t>(bytes) |
           uint64_t{LoadLittleEndian<uint32_t>(bytes + size - 4)} << 8 * (size - 4);
  }
  const auto byte_at = [&](size_t i) { return uint64_t{static_cast<uint8_t>(bytes[i])} << 8 * i; };
  return size == 0 ? 0 : byte_at(0) | byte_at(size / 2) | byte_at(size - 1);
}

// Returns how many decimal digits `word` begins with.
inline size_t LeadingDigits(uint64_t word) {
  const uint64_t values = word ^ 0x3030'3030'3030'3030;
  // A carry spoils only the bytes after one that is no digit.
  return std::countr_zero((values | (values + 0x7676'7676'7676'7676)) & 0x8080'8080'8080'8080) / 8;
}

// Returns the number that the first `digits` bytes of `word` spell. There must be 1 to 8.
inline uint32_t ValueOfDigits(uint64_t word, size_t digits) {
  word = (word & 0x0F0F'0F0F'0F0F'0F0F) << 8 * (8 - digits);
  word = (word * 10 + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
  word = (word * 100 + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
  return static_cast<uint32_t>(word * 10'000 + (word >> 32));
}

}  // namespace uptier
