#include "probes/aggregate.h"

#include <vector>

#include "probes/statistics.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Aggregate, ALinkThatOneEndLostIsTakenFromTheOther) {
  const Aggregate probes = {.mesh = {{{.pop = 1, .least_ms = 7}, {.pop = 2, .least_ms = 8}},
                                     {{.pop = 0}},
                                     {{.pop = 0, .least_ms = 9}}}};
  EXPECT_EQ(probes.Between(0, 2)->least_ms, 9);
  EXPECT_EQ(probes.Between(0, 1)->least_ms, 7);
  EXPECT_TRUE(probes.Between(1, 3) == nullptr);
}

TEST(ProbedAddress, AZoneWithoutTimingsTakesOnlyThoseOfNoZone) {
  const Zone blog = Zone::Parse("blog").value();
  const Zone shop = Zone::Parse("shop").value();
  ProbedAddress probed = {.timings = {{Zone()}, {shop}}};
  EXPECT_EQ(probed.TimingsFor(shop)->zone.name(), "shop");
  EXPECT_EQ(probed.TimingsFor(blog)->zone.name(), "");
  probed.timings = {{shop}};
  EXPECT_TRUE(probed.TimingsFor(blog) == nullptr);
}

TEST(Overlay, KeepsTheNewerSummaryOfEachPopAndTarget) {
  const IpAddress old_only = Ip("192.0.2.1");
  const IpAddress both = Ip("192.0.2.2");
  const std::vector<ProbeSummary> older = {{.pop = 0, .least_ms = 1}, {.pop = 1, .least_ms = 1}};
  const Aggregate probes = Overlay({{{old_only, older}, {both, older}}, {{}, {}, older}},
                                   {{{both, {{.pop = 1, .least_ms = 2}}}}});
  ASSERT_TRUE(probes.Find(old_only) != nullptr);
  const SharedArray<ProbeSummary> merged = probes.Find(both)->summaries.Unpack();
  ASSERT_EQ(merged.size(), 2);
  EXPECT_EQ(merged[0].least_ms, 1);
  EXPECT_EQ(merged[1].least_ms, 2);
  EXPECT_TRUE(probes.Between(0, 2) != nullptr);
}

TEST(Overlay, TheBasesAgesStandStillWhileTheNewerOnesGrow) {
  const IpAddress ip = Ip("192.0.2.1");
  const auto aggregate = [&](PopId pop, uint32_t now) {
    return Aggregate{
        {{.address = ip, .summaries = {{.pop = pop, .age_seconds = 5}}, .as_of = 100}}, {}, now};
  };
  const Aggregate probes = Overlay(aggregate(0, 100), aggregate(1, 160));
  const ProbedAddress& probed = probes.addresses.at(0);
  EXPECT_EQ(probed.summaries.Unpack()[0].age_seconds + probes.SecondsSince(probed), 5);
  EXPECT_EQ(probed.summaries.Unpack()[1].age_seconds + probes.SecondsSince(probed), 65);
}

TEST(SayTheSame, GoesByTheAgesThatSamplesHaveNow) {
  const auto aggregate = [](uint32_t age, uint32_t as_of) {
    return Aggregate{{{.summaries = {{.age_seconds = age}}, .as_of = as_of}}, {}, 160};
  };
  EXPECT_TRUE(SayTheSame(aggregate(5, 100), aggregate(65, 160)));
  EXPECT_TRUE(SayTheSame(aggregate(5, 100), aggregate(65, 0)));
  EXPECT_FALSE(SayTheSame(aggregate(5, 100), aggregate(5, 160)));
}

TEST(Median, IsTheMiddleValueOrTheMeanOfTheMiddleTwo) {
  float odd[] = {9, 1, 2};
  float even[] = {9, 1, 4, 2};
  EXPECT_EQ(Median(odd), 2);
  EXPECT_EQ(Median(even), 3);
}

}  // namespace
}  // namespace uptier
