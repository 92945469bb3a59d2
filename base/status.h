// Helpers for absl::Status, which is the one way that code here fails.
//
//   absl::StatusOr<int> Twice(std::string_view text) {
//     ASSIGN_OR_RETURN(const int value, Parse(text));
//     return 2 * value;
//   }

#pragma once

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace uptier {

// Debian's Abseil has a string_view of its own that does not convert from the standard one. Using
// it throughout spares a conversion at every call into Abseil.
using absl::string_view;

// Returns an InvalidArgument status whose message is `parts`, joined.
template <typename... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Returns `status` with "context: " before its message. An OK status is unchanged.
inline absl::Status Annotate(const absl::Status& status, string_view context) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> Annotate(absl::StatusOr<T> result, string_view context) {
  if (result.ok()) return result;
  return Annotate(result.status(), context);
}

// Calls `parse` on each of `texts`, and returns the results or the first error.
template <typename T>
absl::StatusOr<std::vector<T>> ParseEach(const auto& texts,
                                         absl::StatusOr<T> (*parse)(string_view)) {
  std::vector<T> values;
  for (const auto& text : texts) {
    absl::StatusOr<T> value = parse(text);
    if (!value.ok()) return value.status();
    values.push_back(*std::move(value));
  }
  return values;
}

}  // namespace uptier

#define RETURN_IF_ERROR(...) UPTIER_RETURN_IF_ERROR(UPTIER_JOIN(status_, __COUNTER__), __VA_ARGS__)

#define ASSIGN_OR_RETURN(target, ...) \
  UPTIER_ASSIGN_OR_RETURN(UPTIER_JOIN(result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared, not evaluated.
#define UPTIER_RETURN_IF_ERROR(status, ...)                               \
  do {                                                                    \
    if (absl::Status status = (__VA_ARGS__); !status.ok()) return status; \
  } while (false)

#define UPTIER_ASSIGN_OR_RETURN(result, target, ...)   \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define UPTIER_JOIN(a, b) UPTIER_JOIN_EXPANDED(a, b)
#define UPTIER_JOIN_EXPANDED(a, b) a##b
