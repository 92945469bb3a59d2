#include "base/runs.h"

#include <span>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(TakeRun, TakesOnlyNeighboursThatShareAKey) {
  const int values[] = {10, 11, 20, 12};
  std::vector<size_t> lengths;
  for (std::span<const int> rest = values; !rest.empty();) {
    lengths.push_back(TakeRun(rest, [](int value) { return value / 10; }).size());
  }
  EXPECT_EQ(lengths, (std::vector<size_t>{2, 1, 1}));
}

TEST(SortAndDeduplicate, KeepsTheFirstOfEqualElements) {
  const char text[] = "bab";
  std::vector<string_view> letters = {{text, 1}, {text + 1, 1}, {text + 2, 1}};
  SortAndDeduplicate(letters);
  ASSERT_EQ(letters.size(), 2);
  EXPECT_EQ(letters[0], "a");
  EXPECT_EQ(letters[1].data() - text, 0);
}

}  // namespace
}  // namespace uptier
