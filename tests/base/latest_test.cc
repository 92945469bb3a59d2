#include "base/latest.h"

#include <memory>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Latest, AReaderKeepsItsValueAndTheWriterGetsThePreviousOne) {
  Latest<const int> latest;
  EXPECT_TRUE(latest.Set(std::make_shared<const int>(1)) == nullptr);
  const std::shared_ptr<const int> held = latest.Get();
  EXPECT_TRUE(latest.Set(std::make_shared<const int>(2)) == held);
  EXPECT_EQ(*held, 1);
  EXPECT_EQ(*latest.Get(), 2);
}

}  // namespace
}  // namespace uptier
