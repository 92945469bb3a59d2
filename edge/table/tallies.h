// Small counts that all of a cache's workers share, each for a name and a period.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace uptier::table {

// A count is 0 until it is added to, and again in each new period. Two names seldom share a slot,
// and then reset each other. Thread-safe, and shared with the processes that are forked later.
class Tallies {
 public:
  Tallies();
  Tallies(const Tallies&) = delete;
  Tallies& operator=(const Tallies&) = delete;
  ~Tallies();

  // Adds `amount`, keeps the count within `limit` of 0, and returns it.
  int Add(std::string_view name, int64_t period, int amount, int limit);

 private:
  using Slots = std::array<std::atomic<uint64_t>, size_t{1} << 18>;

  Slots* slots_;
};

}  // namespace uptier::table
