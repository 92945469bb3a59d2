#include "report/phrases.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Phrases, FiguresKeepThePrecisionThatMatters) {
  EXPECT_EQ(Ms(0.424), "0.42 ms");
  EXPECT_EQ(Ms(12.34), "12.3 ms");
  EXPECT_EQ(Km(15071.6), "15,072 km");
}

TEST(Phrases, AListNamesAtMostSoManyAndCountsTheRest) {
  EXPECT_EQ(SomeOf({}, 3), "");
  EXPECT_EQ(SomeOf({"A"}, 3), "A");
  EXPECT_EQ(SomeOf({"A", "B", "C"}, 3), "A, B and C");
  EXPECT_EQ(SomeOf({"A", "B", "C"}, 2), "A, B and 1 other");
}

TEST(Phrases, AConflictGivesBothRoundTripsAndTheDistance) {
  const Plan plan = Scenario().Probe("192.0.2.1", kFromEverywhere).Build();
  EXPECT_THAT(Describe(plan.Decide({Ip("192.0.2.1")}).anycast.proof.value(), "it", plan.pops()),
              AllOf(StartsWith("ORD reaches it in 1.0 ms and SIN in 2.0 ms"), HasSubstr("km apart"),
                    HasSubstr("306 km")));
}

}  // namespace
}  // namespace uptier
