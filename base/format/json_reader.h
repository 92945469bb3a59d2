// Reads JSON from outside, with limits, and remembers where its strings stood.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "rapidjson/document.h"

namespace uptier {

using JsonValue = rapidjson::Value;

class JsonDocument {
 public:
  static constexpr int kMaxDepth = 32;

  // An error reads "source:line: cause".
  static absl::StatusOr<JsonDocument> Parse(string_view source, string_view text);

  const JsonValue& root() const { return *document_; }

  // The line on which a string stands, or an object's first key. 1 for any other value.
  size_t LineOf(const JsonValue& value) const;

 private:
  JsonDocument() = default;
  size_t LineAt(size_t offset) const;

  std::vector<char> text_;  // Parsed in place, so the document's strings point into it.
  std::vector<size_t> line_breaks_;
  std::unique_ptr<rapidjson::Document> document_;
};

// These accept any value, so that a caller need not check for an object first.

// The member, or null if there is none.
const JsonValue* FindMember(const JsonValue& object, const char* name);

// The member if it is a string, else "".
string_view StringMember(const JsonValue& object, const char* name);

// The member's elements if it is an array, else none.
std::span<const JsonValue> ArrayMember(const JsonValue& object, const char* name);

// The value if it is a string, else "".
string_view AsString(const JsonValue& value);

}  // namespace uptier
