// Shares independent pieces of work among the processors. The results must not depend on their
// order.

#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace uptier {

// Returns how many threads to use: one, unless there are enough items to be worth starting more.
inline size_t ThreadsFor(size_t items) {
  constexpr size_t kLeastPerThread = 4096;
  constexpr size_t kMostThreads = 8;
  return std::clamp<size_t>(
      std::min<size_t>(items / kLeastPerThread, std::thread::hardware_concurrency()), 1,
      kMostThreads);
}

// Calls `work` with each number below `count`, and returns when all are done.
void ForEachInParallel(size_t count, size_t threads, const auto& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> helpers;
  for (size_t i = 1; i < threads; ++i) helpers.emplace_back(take_turns);
  take_turns();
}

// Calls `work(first, end)` on slices that together cover the numbers below `items`.
void ForEachSlice(size_t items, const auto& work) {
  constexpr size_t kSlice = 1024;
  ForEachInParallel((items + kSlice - 1) / kSlice, ThreadsFor(items), [&](size_t slice) {
    work(slice * kSlice, std::min(items, (slice + 1) * kSlice));
  });
}

}  // namespace uptier
