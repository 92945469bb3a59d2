// Shares independent pieces of work among the processors. The results must not depend on their
// order.

#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <thread>
#include <vector>

namespace uptier {

// Returns how many processors this thread may run on, which `taskset` or a container may limit.
inline size_t Processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

// Returns how many threads to use: one, unless there are enough items to be worth starting more.
inline size_t ThreadsFor(size_t items) {
  constexpr size_t kLeastPerThread = 2048;
  return items < 2 * kLeastPerThread ? 1 : std::min(items / kLeastPerThread, Processors());
}

// Calls `work` with each number below `count`, and returns when all are done.
void ForEachInParallel(size_t count, size_t threads, const auto& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> helpers;
  for (size_t i = 1; i < std::min(threads, count); ++i) helpers.emplace_back(take_turns);
  take_turns();
}

inline constexpr size_t kItemsPerSlice = 1024;

// Calls `work(first, end)` on slices that together cover the numbers below `items`.
void ForEachSlice(size_t items, const auto& work) {
  const size_t slices = (items + kItemsPerSlice - 1) / kItemsPerSlice;
  ForEachInParallel(slices, ThreadsFor(items), [&](size_t slice) {
    work(slice * kItemsPerSlice, std::min(items, (slice + 1) * kItemsPerSlice));
  });
}

// Like ForEachSlice, and returns what `work` returned for each slice, in their order.
auto MapSlices(size_t items, const auto& work) {
  std::vector<decltype(work(items, items))> results((items + kItemsPerSlice - 1) / kItemsPerSlice);
  ForEachSlice(
      items, [&](size_t first, size_t end) { results[first / kItemsPerSlice] = work(first, end); });
  return results;
}

// Returns the elements of all `parts`, in order.
template <typename T>
std::vector<T> Concatenate(std::vector<std::vector<T>> parts) {
  size_t size = 0;
  for (const std::vector<T>& part : parts) size += part.size();
  std::vector<T> all;
  all.reserve(size);
  for (std::vector<T>& part : parts) {
    std::ranges::move(part, std::back_inserter(all));
    part = std::vector<T>();
  }
  return all;
}

}  // namespace uptier
