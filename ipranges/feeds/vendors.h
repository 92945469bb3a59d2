// One recogniser and one parser for each vendor's format.

#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "absl/strings/numbers.h"
#include "base/format/json_reader.h"
#include "base/format/text_stream.h"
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

absl::Status ParseGeofeed(TextStream stream, FeedBuilder& feed);

inline bool AnyHasMember(std::span<const JsonValue> objects, const char* name) {
  return std::ranges::any_of(
      objects, [name](const JsonValue& object) { return FindMember(object, name) != nullptr; });
}

// Returns a version field, whether it is written as a number or as a string, or 0 if it is neither.
inline int64_t VersionMember(const JsonValue& root, const char* name) {
  const JsonValue* member = FindMember(root, name);
  if (member != nullptr && member->IsInt64()) return member->GetInt64();
  int64_t version = 0;
  return absl::SimpleAtoi(StringMember(root, name), &version) ? version : 0;
}

}  // namespace uptier
