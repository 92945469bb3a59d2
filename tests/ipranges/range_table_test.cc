#include "ipranges/range_table.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(RangeTable, FindsTheLongestPrefixOrNothing) {
  const RangeTable table(Catalogue().With({{.name = "lab:one"}}),
                         {{IpPrefix::Parse("192.0.2.0/24").value(), "lab"},
                          {IpPrefix::Parse("192.0.2.128/25").value(), "lab", 0}});
  EXPECT_TRUE(table.Find(Ip("192.0.2.127"))->front_door());
  EXPECT_EQ(table.Find(Ip("192.0.2.128"))->region, 0);
  EXPECT_TRUE(table.Find(Ip("198.51.100.1")) == nullptr);
}

}  // namespace
}  // namespace uptier
