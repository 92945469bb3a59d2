#include "engine/probing/vantage_points.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

// A synthetic fleet: 450 PoPs on a grid, and five more in one city at the first of them.
class VantagePointsTest : public testing::Test {
 protected:
  static Plan GridFleet() {
    Scenario scenario = {.pops = "pop,latitude,longitude\n"};
    for (int i = 0; i < 450; ++i)
      absl::StrAppend(&scenario.pops, "p", i, ",", i / 45 * 8 - 30, ",", i % 45 * 8 - 176, "\n");
    for (int i = 0; i < 5; ++i) absl::StrAppend(&scenario.pops, "city", i, ",-30,-176\n");
    return scenario.Build();
  }

  std::vector<PopId> All() const {
    std::vector<PopId> all(plan.pops().size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  const Location& Place(PopId pop) const { return *plan.pops()[pop].location; }

  // Returns what `pops` would measure to the nearest of `instances`, by a path that is twice the
  // great circle.
  std::vector<ProbeSummary> Probe(std::vector<PopId> pops,
                                  const std::vector<Location>& instances) const {
    std::ranges::sort(pops);
    std::vector<ProbeSummary> summaries;
    for (const PopId pop : pops) {
      double km = kHalfCircumferenceKm;
      for (const Location& instance : instances) km = std::min(km, instance.KmTo(Place(pop)));
      const auto ms = static_cast<float>(1 + 2 * km / kKmPerRoundTripMs);
      summaries.push_back({pop, 1, 0, ms, ms, ms, ms});
    }
    return summaries;
  }

  bool ShowsAnycast(std::span<const ProbeSummary> summaries) const {
    return CheckAnycast(summaries, plan.pops(), plan.measurements().vetting(), {})
        .proof.has_value();
  }

  const Plan plan = GridFleet();
  const VantagePoints vantage{plan.measurements(), All(), 16};
};

TEST_F(VantagePointsTest, TheSecondStepFindsRegionalAnycastMoreOftenThanPopsFarApart) {
  const std::vector<Location> region = {{2, 0}, {2, 24}, {18, 8}, {18, 24}, {-14, 16}, {10, 40}};
  int in_two_steps = 0;
  int far_apart = 0;
  for (uint64_t key = 0; key < 50; ++key) {
    const std::vector<PopId> both = vantage.Of(key, Probe(vantage.Of(key, {}), region));
    ASSERT_EQ(both.size(), 16);
    in_two_steps += ShowsAnycast(Probe(both, region)) ? 1 : 0;
    far_apart += ShowsAnycast(Probe(vantage.FarApart(key), region)) ? 1 : 0;
  }
  EXPECT_GT(in_two_steps, far_apart + 10);
}

TEST_F(VantagePointsTest, TheSecondStepsResultsDoNotChangeIt) {
  const std::vector<Location> server = {{10, 40}};
  const std::vector<PopId> both = vantage.Of(1, Probe(vantage.Of(1, {}), server));
  EXPECT_EQ(vantage.Of(1, Probe(both, server)), both);
}

TEST_F(VantagePointsTest, ACityWithManyPopsIsFavoured) {
  for (uint64_t key = 0; key < 20; ++key) {
    EXPECT_TRUE(std::ranges::any_of(vantage.Of(key, {}), [&](PopId pop) {
      return Place(pop).KmTo({-30, -176}) < 1;
    }));
  }
}

TEST_F(VantagePointsTest, ASmallFleetProbesWholeAtOnce) {
  EXPECT_THAT(VantagePoints(plan.measurements(), {7, 8, 9}, 16).Of(1, {}),
              testing::ElementsAre(7, 8, 9));
}

}  // namespace
}  // namespace uptier
