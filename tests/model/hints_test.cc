#include "model/hints.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class HintsTest : public testing::Test {
 protected:
  HintsTest() {
    hints.Set(shop, "aws:us-east-1");
    hints.Set(blog, "gcp:us-east4");
  }

  const OriginId shop = OriginId::Parse("192.0.2.1", "shop").value();
  const OriginId blog = OriginId::Parse("192.0.2.1", "blog").value();
  Hints hints;
};

TEST_F(HintsTest, AHintHoldsOnlyInItsZone) {
  EXPECT_EQ(hints.Find(shop), "aws:us-east-1");
  EXPECT_EQ(hints.Find(blog), "gcp:us-east4");
  EXPECT_EQ(hints.Find({shop.address}), "");
  EXPECT_TRUE(hints.IdsAt(shop.address) == (std::vector{blog, shop}));
  EXPECT_EQ(hints.IdsAt(Ip("192.0.2.2")).size(), 0);
}

TEST_F(HintsTest, ADeletionFromACopyLeavesTheOriginal) {
  Hints copy = hints;
  copy.Set(shop, "");
  EXPECT_EQ(copy.Find(shop), "");
  EXPECT_EQ(hints.Find(shop), "aws:us-east-1");
  EXPECT_EQ(copy.size(), 1);
}

TEST_F(HintsTest, AreVisitedByZone) {
  std::string visited;
  hints.ForEach(
      [&](const OriginId& origin, const std::string&) { visited += origin.ToString() + " "; });
  EXPECT_EQ(visited, "blog/192.0.2.1 shop/192.0.2.1 ");
}

}  // namespace
}  // namespace uptier
