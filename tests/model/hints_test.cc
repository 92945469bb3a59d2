#include "model/hints.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class HintsTest : public testing::Test {
 protected:
  HintsTest() {
    hints.SetZone(shop.zone, {{Hints::Key(shop), "aws:us-east-1"}});
    hints.SetZone(blog.zone, {{Hints::Key(blog), "gcp:us-east4"}});
  }

  const OriginId shop = OriginId::Parse("192.0.2.1", "shop").value();
  const OriginId blog = OriginId::Parse("192.0.2.1", "blog").value();
  Hints hints;
};

TEST_F(HintsTest, AHintHoldsOnlyInItsZone) {
  EXPECT_EQ(hints.Find(shop), "aws:us-east-1");
  EXPECT_EQ(hints.Find(blog), "gcp:us-east4");
  EXPECT_EQ(hints.Find({shop.address}), "");
  EXPECT_EQ(hints.CountZonesWith(shop.address), 2);
  EXPECT_EQ(hints.CountZonesWith(Ip("192.0.2.2")), 0);
}

TEST_F(HintsTest, ACopySharesOnlyTheZonesThatItHasNotChanged) {
  Hints copy = hints;
  copy.SetZone(shop.zone, {});
  EXPECT_EQ(copy.Find(shop), "");
  EXPECT_EQ(hints.Find(shop), "aws:us-east-1");
  EXPECT_TRUE(&copy.InZone(blog.zone) == &hints.InZone(blog.zone));
}

TEST_F(HintsTest, AreVisitedByZone) {
  std::string visited;
  hints.ForEach(
      [&](const OriginId& origin, const std::string&) { visited += origin.ToString() + " "; });
  EXPECT_EQ(visited, "blog/192.0.2.1 shop/192.0.2.1 ");
}

}  // namespace
}  // namespace uptier
