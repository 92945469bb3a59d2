// A hash that is the same in every process and release, for choices that machines must agree on.

#pragma once

#include <cstdint>

#include "base/ip.h"

namespace uptier {

// Mixes every bit of `value` into every bit of the result, with SplitMix64's finaliser.
constexpr uint64_t Scramble(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// Returns the scrambled FNV-1a hash of `text`. The hash is no defence against someone who chooses
// the text.
inline uint64_t StableHash(string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return Scramble(hash);
}

inline uint64_t StableHash(IpAddress address) {
  return Scramble(Scramble(absl::Uint128High64(address.bits())) ^
                  absl::Uint128Low64(address.bits()));
}

}  // namespace uptier
