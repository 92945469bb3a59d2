#include "report/json_lines.h"

#include <sstream>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(JsonLines, PutsEachObjectOnALineOfItsOwn) {
  const auto array_of = [](int size) {
    std::ostringstream out;
    JsonLines lines(out);
    for (int i = 0; i < size; ++i) lines.Add([&](JsonWriter& json) { json.Field("n", i); });
    lines.Finish();
    return out.str();
  };
  EXPECT_EQ(array_of(0), "[]");
  EXPECT_EQ(array_of(2), "[\n{\"n\":0},\n{\"n\":1}\n]");
}

}  // namespace
}  // namespace uptier
