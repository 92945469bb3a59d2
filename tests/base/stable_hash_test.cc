#include "base/stable_hash.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

// Nodes of different releases must agree on these values.
TEST(StableHash, NeverChanges) {
  EXPECT_EQ(StableHash("shop.example"), 0x477f7fb21cfc37daU);
  EXPECT_EQ(StableHash("é"), 0x233403617480019eU);  // Whether or not char is signed.
  EXPECT_EQ(StableHash(Ip("2001:db8::1")), 0xc5753b065faead2cU);
}

TEST(Scramble, GivesSplitMix64sFirstOutputForSeedZero) {
  EXPECT_EQ(Scramble(0x9e3779b97f4a7c15), 0xe220a8397b1dcdaf);
}

}  // namespace
}  // namespace uptier
