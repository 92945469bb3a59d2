// One recogniser and one parser for each vendor's format.

#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "absl/strings/numbers.h"
#include "base/format/json_reader.h"
#include "ipranges/feeds/feed_builder.h"

namespace uptier {

bool IsAws(const JsonValue& root);
absl::Status ParseAws(const JsonDocument& json, FeedBuilder& feed);

bool IsAzure(const JsonValue& root);
absl::Status ParseAzure(const JsonDocument& json, FeedBuilder& feed);

bool IsGcp(const JsonValue& root);
absl::Status ParseGcp(const JsonDocument& json, FeedBuilder& feed);

bool IsOci(const JsonValue& root);
absl::Status ParseOci(const JsonDocument& json, FeedBuilder& feed);

bool IsCloudflare(const JsonValue& root);
absl::Status ParseCloudflare(const JsonDocument& json, FeedBuilder& feed);

bool IsFastly(const JsonValue& root);
absl::Status ParseFastly(const JsonDocument& json, FeedBuilder& feed);

// Returns the offset of the first line that begins with a prefix, even a mistyped one, or npos.
size_t FindPrefixRow(string_view text);

// Reads a geofeed or a plain list of prefixes. Returns false if `text` is neither.
bool ParsePrefixRows(string_view text, FeedBuilder& feed);

inline bool AnyHasMember(std::span<const JsonValue> objects, const char* name) {
  return std::ranges::any_of(
      objects, [name](const JsonValue& object) { return FindMember(object, name) != nullptr; });
}

// Returns the array `name`, which may be absent. Any other value is skipped with a warning.
inline std::span<const JsonValue> ListMember(const JsonDocument& json, const JsonValue& object,
                                             const char* name, FeedBuilder& feed) {
  const JsonValue* list = FindMember(object, name);
  if (list != nullptr && !list->IsArray() && !list->IsNull()) {
    feed.Skip(json.LineOf(object), absl::StrCat(name, " is not a list"), "list");
  }
  return ArrayMember(object, name);
}

// Returns a version field, whether it is written as a number or as a string, or 0 if it is neither.
inline int64_t VersionMember(const JsonValue& root, const char* name) {
  const JsonValue* member = FindMember(root, name);
  if (member != nullptr && member->IsInt64()) return member->GetInt64();
  int64_t version = 0;
  return absl::SimpleAtoi(StringMember(root, name), &version) ? version : 0;
}

}  // namespace uptier
