// Reads untrusted JSON.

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

// Parsed JSON of limited depth, which remembers the line of each string for error messages.
class JsonDocument {
 public:
  static constexpr int kMaxDepth = 32;

  // Parses `text`, which came from `source`. An error reads "source:line: cause".
  static absl::StatusOr<JsonDocument> Parse(string_view source, string_view text);

  const JsonValue& root() const { return *document_; }

  // Returns the line of a string, or of an object's first key. Returns 1 for any other value.
  size_t LineOf(const JsonValue& value) const;

 private:
  JsonDocument() = default;
  size_t LineAt(size_t offset) const;

  std::vector<char> text_;  // Parsed in place, so the document's strings point into it.
  std::vector<size_t> line_breaks_;
  std::unique_ptr<rapidjson::Document> document_;
};

// Returns the offset of the first line that opens a JSON object, or an array of objects or strings,
// or npos. What precedes it may be a title, or the headers that `curl -i` saves.
size_t FindJson(string_view text);

// Returns `text` from `offset` on, after enough empty lines that each line keeps its number.
std::string BlankBefore(string_view text, size_t offset);

// The functions below accept any value, so that a caller need not check for an object first.

// Returns the member `name`, or null if there is none.
const JsonValue* FindMember(const JsonValue& object, const char* name);

// Returns the member `name` if it is a string, and otherwise "".
string_view StringMember(const JsonValue& object, const char* name);

// Returns the elements of the member `name` if it is an array, and otherwise an empty span.
std::span<const JsonValue> ArrayMember(const JsonValue& object, const char* name);

// Returns `value` if it is a string, and otherwise "".
string_view AsString(const JsonValue& value);

}  // namespace uptier
