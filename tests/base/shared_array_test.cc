#include "base/shared_array.h"

#include <memory>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(SharedArray, CopiesShareTheElementsAndTheLastDestroysThem) {
  const auto element = std::make_shared<int>();
  SharedArray<std::shared_ptr<int>> first = {element, element};
  SharedArray<std::shared_ptr<int>> second = first;
  EXPECT_EQ(first.begin(), second.begin());
  first = {};
  EXPECT_EQ(element.use_count(), 3);
  second = first;
  EXPECT_EQ(element.use_count(), 1);
}

TEST(SharedArray, ComparesByContent) {
  const SharedArray<int> array = {1, 2};
  EXPECT_TRUE(array == (SharedArray<int>{1, 2}));
  EXPECT_FALSE(array == (SharedArray<int>{1, 3}));
  EXPECT_FALSE(array == SharedArray<int>());
}

}  // namespace
}  // namespace uptier
