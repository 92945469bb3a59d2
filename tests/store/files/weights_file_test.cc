#include "store/files/weights_file.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

absl::StatusOr<Weights> WeightsIn(const std::string& text) {
  Warnings ignored;
  return ReadWeights(File(text), ignored);
}

TEST(WeightsFile, WeighsAddressesAndHostnames) {
  const Weights weights = WeightsIn("origin,weight\n192.0.2.1,0\nWWW.Shop.Example,2.5\n").value();
  EXPECT_EQ(weights.at({Ip("192.0.2.1")}), 0);
  EXPECT_EQ(weights.at({.hostname = "www.shop.example"}), 2.5);
}

TEST(WeightsFile, RefusesARepeatAndANegativeWeight) {
  EXPECT_ERROR(WeightsIn("ip,weight\n192.0.2.1,1\n::ffff:192.0.2.1,1\n"), "repeated");
  EXPECT_ERROR(WeightsIn("ip,weight\n192.0.2.1,-1\n"), "f.csv:2: weight");
}

TEST(WeightsFile, RefusesThousandsBesideTheOtherDecimalMark) {
  for (const char* rows : {"a.example;1.600\nb.example;2,5\n", "a.example;2,5\nb.example;1.600\n",
                           "a.example;1,600\nb.example;2.5\n"}) {
    EXPECT_ERROR(WeightsIn(absl::StrCat("origin;weight\n", rows)), "600\" is ambiguous beside \"2");
  }
}

TEST(WeightsFile, WarnsOnlyIfNothingShowsTheDecimalMark) {
  const std::pair<const char*, size_t> cases[] = {
      {"ip;weight\n192.0.2.1;1.600\n", 1},
      {"ip\tweight\n192.0.2.1\t1,600\n", 1},
      {"ip;weight\n192.0.2.1;1,600\n", 0},
      {"ip,weight\n192.0.2.1,1.600\n", 0},
      {"ip;weight\n192.0.2.1;1.600\n192.0.2.2;0.125\n", 0}};
  for (const auto& [text, count] : cases) {
    Warnings warnings;
    EXPECT_EQ(ReadWeights(File(text), warnings).value().at({Ip("192.0.2.1")}), 1.6) << text;
    EXPECT_EQ(warnings.Lines().size(), count) << text;
  }
}

}  // namespace
}  // namespace uptier
