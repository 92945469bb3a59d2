#include "base/warnings.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Warnings, CountsAllAndShowsAFew) {
  Warnings warnings;
  for (int i = 0; i < 1500; ++i) warnings.Skipped("f.csv", "row", "bad");
  EXPECT_EQ(warnings.Lines().size(), Warnings::kExamplesPerKind + 1);
  EXPECT_THAT(warnings.Lines().back(), testing::HasSubstr("skipped 1,500 rows"));
}

TEST(Warnings, CountsEachSourceApartAndALoneWarningNotAtAll) {
  Warnings warnings;
  warnings.Skipped("a", "row", "first");
  warnings.Add("alone");
  warnings.Skipped("b", "row", "second");
  warnings.Skipped("a", "row", "third");
  EXPECT_EQ(warnings.Lines(), (std::vector<std::string>{"first", "third", "a: skipped 2 rows",
                                                        "alone", "second", "b: skipped 1 row"}));
}

}  // namespace
}  // namespace uptier
