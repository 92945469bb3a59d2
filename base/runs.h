// Helpers for sorted data. A *run* is a sequence of adjacent elements with the same key.

#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace uptier {

// Removes the first run from `rest`, which must not be empty, and returns that run.
template <typename T>
std::span<T> TakeRun(std::span<T>& rest, auto key) {
  size_t length = 1;
  while (length < rest.size() && key(rest[length]) == key(rest.front())) ++length;
  return std::exchange(rest, rest.subspan(length)).first(length);
}

// Sorts `values` and removes repeats. Of equal elements, the first is kept.
template <typename T>
void SortAndDeduplicate(std::vector<T>& values) {
  std::ranges::stable_sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// Sorts `values` by `key`. Of those with the same key, only the last is kept. It takes little time
// if all but a few at the end are sorted already.
template <typename T>
void SortAndKeepLast(std::vector<T>& values, auto key) {
  const auto unsorted = std::ranges::is_sorted_until(values, {}, key);
  std::ranges::stable_sort(unsorted, values.end(), {}, key);
  std::ranges::inplace_merge(values, unsorted, {}, key);
  const auto repeats = std::ranges::unique(values.rbegin(), values.rend(), {}, key);
  values.erase(values.begin(), repeats.begin().base());
}

}  // namespace uptier
