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

}  // namespace uptier
