#include "base/format/json_reader.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(JsonDocument, NamesLineAndCause) {
  EXPECT_ERROR(JsonDocument::Parse("f", "{\n\"a\": [1,\n2"), "f:3: the JSON ends early");
  EXPECT_ERROR(JsonDocument::Parse("f", "{\n\"a\" 1}"), "f:2: invalid JSON");
  EXPECT_ERROR(JsonDocument::Parse("f", std::string(1'000'000, '[')), "nested deeper");
  ASSERT_OK(JsonDocument::Parse("f", "[\"\\\"" + std::string(100, '[') + "\"]"));
}

// Under ASan, this shows that nothing past the end is touched.
TEST(JsonDocument, EndsInTheMiddleOfACharacter) {
  for (const char* text : {"\"\xC3", "\"\xE2", "\"\xE2\x82", "\"\xF0", "\"\xF0\x9F", "{\"\\n\xF4"})
    EXPECT_ERROR(JsonDocument::Parse("f", text), "f:1: invalid JSON");
}

TEST(JsonDocument, AMemberOfTheWrongTypeReadsAsEmpty) {
  const JsonDocument json = JsonDocument::Parse("f", R"({"text": "a", "list": [1, 2]})").value();
  EXPECT_EQ(StringMember(json.root(), "text"), "a");
  EXPECT_EQ(StringMember(json.root(), "list"), "");
  EXPECT_EQ(ArrayMember(json.root(), "list").size(), 2);
  EXPECT_EQ(ArrayMember(json.root(), "text").size(), 0);
  EXPECT_EQ(StringMember(*FindMember(json.root(), "list"), "text"), "");
}

TEST(JsonDocument, AnEscapedLineBreakIsNoLine) {
  const JsonDocument json = JsonDocument::Parse("f", "[\"a\\n\\n\",\n{\"b\": 1}]").value();
  EXPECT_EQ(json.LineOf(json.root()[1]), 2);
}

}  // namespace
}  // namespace uptier
