#include "base/format/named_fields.h"

#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(NamedFields, ASubstituteServesOnlyWithoutABetterName) {
  static constexpr string_view kSubstitutes[] = {"first", "second"};
  static constexpr CsvColumn kColumns[] = {{.name = "own", .substitutes = kSubstitutes}};
  const std::pair<std::vector<string_view>, size_t> cases[] = {
      {{"first", "OWN"}, 1}, {{"second", "first"}, 1}, {{"second"}, 0}, {{"x"}, string_view::npos}};
  for (const auto& [header, position] : cases) {
    NamedFields row(kColumns, true);
    ASSERT_OK(row.SetHeader(header));
    EXPECT_EQ(row.PositionOf(0), position);
    EXPECT_EQ(MissingColumns(header, kColumns).empty(), position != string_view::npos);
  }
}

}  // namespace
}  // namespace uptier
