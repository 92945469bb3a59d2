// Paging, for the handlers that return lists.

#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace uptier::api {

// Returns the part of `all` that the request's `page` and `per_page` ask for. Pages count from 1.
template <typename T>
std::span<const T> PageOf(const std::vector<T>& all, const auto& request) {
  constexpr uint32_t kLargestPage = 10'000;
  const size_t size =
      request.per_page() == 0 ? kLargestPage : std::min(request.per_page(), kLargestPage);
  const size_t first = std::min(all.size(), (std::max(request.page(), 1U) - 1) * size);
  return std::span(all).subspan(first, std::min(size, all.size() - first));
}

}  // namespace uptier::api
