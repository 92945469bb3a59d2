#include "base/format/json_reader.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "rapidjson/error/en.h"

namespace uptier {
namespace {

// Returns the offset at which `text` first nests too deeply, or npos. It is checked before
// parsing, so that no tree is built of such text.
size_t FindExcessNesting(const char* text) {
  int depth = 0;
  bool in_string = false;
  for (const char* at = text; (at = std::strpbrk(at, in_string ? "\"\\" : "\"[]{}")); ++at) {
    if (*at == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (at[1] != '\0') ++at;
    } else if (*at == ']' || *at == '}') {
      --depth;
    } else if (++depth > JsonDocument::kMaxDepth) {
      return at - text;
    }
  }
  return string_view::npos;
}

}  // namespace

absl::StatusOr<JsonDocument> JsonDocument::Parse(string_view source, string_view text) {
  JsonDocument json;
  for (size_t at = text.find('\n'); at != string_view::npos; at = text.find('\n', at + 1)) {
    json.line_breaks_.push_back(at);
  }
  const auto error_at = [&](size_t offset, const auto&... cause) {
    return BadInput(source, ":", json.LineAt(offset), ": ", cause...);
  };
  // The parser would take a zero byte for the end, and ignore what follows it.
  if (const size_t at = text.find('\0'); at != string_view::npos) {
    return error_at(at, "invalid JSON: it holds a zero byte");
  }

  // RapidJSON copies the whole of a character before it checks it, even one that the end cuts
  // short.
  constexpr size_t kLongestCharacter = 4;
  json.text_.resize(text.size() + kLongestCharacter);
  std::ranges::copy(text, json.text_.begin());
  if (const size_t at = FindExcessNesting(json.text_.data()); at != string_view::npos) {
    return error_at(at, "the JSON is nested deeper than the limit of ", kMaxDepth, " levels");
  }
  json.document_ = std::make_unique<rapidjson::Document>();
  json.document_
      ->ParseInsitu<rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag>(
          json.text_.data());
  if (!json.document_->HasParseError()) return json;

  const size_t offset = json.document_->GetErrorOffset();
  const string_view content = absl::StripTrailingAsciiWhitespace(text);
  if (content.empty()) return error_at(0, "it is empty, and should be JSON");
  const rapidjson::ParseErrorCode code = json.document_->GetParseError();
  if (offset >= content.size() || code == rapidjson::kParseErrorStringMissQuotationMark) {
    return error_at(content.size(), "the JSON ends early: it is truncated");
  }
  return error_at(offset, "invalid JSON: ", rapidjson::GetParseError_En(code));
}

size_t JsonDocument::LineAt(size_t offset) const {
  return 1 + (std::ranges::lower_bound(line_breaks_, offset) - line_breaks_.begin());
}

size_t JsonDocument::LineOf(const JsonValue& value) const {
  const bool has_keys = value.IsObject() && value.MemberCount() > 0;
  const JsonValue& text = has_keys ? value.MemberBegin()->name : value;
  return text.IsString() ? LineAt(text.GetString() - text_.data()) : 1;
}

size_t FindJson(string_view text) {
  for (size_t at = text.find_first_not_of(" \t\r\n"); at != string_view::npos;
       at = text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n", at))) {
    if (text[at] != '{' && text[at] != '[') continue;
    const string_view next = absl::StripLeadingAsciiWhitespace(text.substr(at + 1)).substr(0, 1);
    if (absl::StrContains(text[at] == '{' ? "\"}" : "{\"]", next)) return at;
  }
  return string_view::npos;
}

std::string BlankBefore(string_view text, size_t offset) {
  const std::string breaks(std::ranges::count(text.substr(0, offset), '\n'), '\n');
  return absl::StrCat(breaks, text.substr(offset));
}

const JsonValue* FindMember(const JsonValue& object, const char* name) {
  if (!object.IsObject()) return nullptr;
  const auto member = object.FindMember(name);
  return member - object.MemberEnd() == 0 ? nullptr : &member->value;
}

string_view StringMember(const JsonValue& object, const char* name) {
  const JsonValue* member = FindMember(object, name);
  return member == nullptr ? string_view() : AsString(*member);
}

std::span<const JsonValue> ArrayMember(const JsonValue& object, const char* name) {
  const JsonValue* member = FindMember(object, name);
  if (member == nullptr || !member->IsArray()) return {};
  return {member->Begin(), member->End()};
}

string_view AsString(const JsonValue& value) {
  return value.IsString() ? string_view(value.GetString(), value.GetStringLength()) : string_view();
}

}  // namespace uptier
