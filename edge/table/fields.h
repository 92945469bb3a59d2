// Reading the lines of an HTTP header, as the C interface passes them.

#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "edge/table/uptier.h"

namespace uptier::table {

using std::string_view;
using Fields = std::span<const uptier_field>;

inline string_view View(uptier_text text) { return {text.data, text.size}; }
inline Fields View(uptier_fields fields) { return {fields.data, fields.size}; }
inline uptier_text Text(string_view text) { return {text.data(), text.size()}; }
inline uptier_fields ListOf(Fields fields) { return {fields.data(), fields.size()}; }

inline char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Returns whether two names are the same but for case.
inline bool SameName(string_view a, string_view b) {
  return a.size() == b.size() &&
         std::ranges::equal(a, b, [](char x, char y) { return Lower(x) == Lower(y); });
}

inline bool IsAnyOf(string_view name, std::initializer_list<string_view> names) {
  return std::ranges::any_of(names, [&](string_view one) { return SameName(name, one); });
}

// Returns whether `name` is one of the headers between tiers. nginx's variables take an underscore
// for a hyphen, so that spelling counts too.
inline bool IsTierField(string_view name) {
  return IsAnyOf(name.substr(0, 7), {"Uptier-", "Uptier_"});
}

inline bool IsTagField(string_view name) { return IsAnyOf(name, {"Cache-Tag", "Surrogate-Key"}); }

// Returns the value of the first line that has `name`, or an empty one.
inline string_view ValueOf(Fields fields, string_view name) {
  for (const uptier_field& field : fields) {
    if (SameName(View(field.name), name)) return View(field.value);
  }
  return {};
}

// Returns the values of all the lines that have `name`, as one list.
inline std::string JoinedValues(Fields fields, string_view name) {
  std::string list;
  for (const uptier_field& field : fields) {
    if (SameName(View(field.name), name) && field.value.size > 0)
      list.append(list.empty() ? "" : ", ").append(View(field.value));
  }
  return list;
}

// Removes the first item from `list`, whose items any of `separators` keep apart, and returns it.
// Returns an empty one at the end.
inline string_view TakeItem(string_view& list, string_view separators = ", \t") {
  const auto separates = [&](char c) { return std::ranges::count(separators, c) > 0; };
  const auto* first = std::ranges::find_if_not(list, separates);
  const auto* end = std::find_if(first, list.end(), separates);
  list = {end, list.end()};
  return {first, end};
}

// Returns how many items of `list` are `wanted`, in any case.
inline int CountItems(string_view list, string_view wanted, string_view separators = ", \t") {
  int count = 0;
  while (!list.empty()) count += SameName(TakeItem(list, separators), wanted) ? 1 : 0;
  return count;
}

// Returns nullopt unless `text` is all digits, and fits.
inline std::optional<uint64_t> ParseNumber(string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace uptier::table
