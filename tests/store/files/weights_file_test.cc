#include "store/files/weights_file.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(WeightsFile, WeighsAddressesAndHostnames) {
  const Weights weights =
      ReadWeights(File("origin,weight\n192.0.2.1,0\nWWW.Shop.Example,2.5\n")).value();
  EXPECT_EQ(weights.at({Ip("192.0.2.1")}), 0);
  EXPECT_EQ(weights.at({.hostname = "www.shop.example"}), 2.5);
}

TEST(WeightsFile, RefusesARepeatAndANegativeWeight) {
  EXPECT_ERROR(ReadWeights(File("ip,weight\n192.0.2.1,1\n::ffff:192.0.2.1,1\n")), "repeated");
  EXPECT_ERROR(ReadWeights(File("ip,weight\n192.0.2.1,-1\n")), "f.csv:2: weight");
}

}  // namespace
}  // namespace uptier
