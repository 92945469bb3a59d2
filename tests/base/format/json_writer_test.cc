#include "base/format/json_writer.h"

#include <array>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(JsonWriter, NestsAsTheCodeDoesAndKeepsTypesApart) {
  JsonWriter json;
  json.Object([&] {
    json.Field("text", "a");
    json.Field("flag", true);
    json.Object("inner", [&] { json.Field("share", 0.5); });
    json.List("tiers", std::array{1, -2});
  });
  EXPECT_EQ(json.text(), R"({"text":"a","flag":true,"inner":{"share":0.5},"tiers":[1,-2]})");
}

TEST(JsonWriter, EscapesTextAndTellsEmptyFromNull) {
  JsonWriter json;
  json.Array([&] {
    json.Value("\"\n");
    json.Value(string_view());
    json.Null();
  });
  EXPECT_EQ(json.text(), R"(["\"\n","",null])");
}

}  // namespace
}  // namespace uptier
