#include "engine/explain/cutover_preview.h"

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;

// Three synthetic PoPs, 100 ms from each other.
CutoverPreview PreviewWith(const Deployment& deployment, const char* address = "192.0.2.1",
                           const std::map<PopId, uint64_t>& misses = {}) {
  Scenario scenario = {.pops = "pop,lat,lon\nA,,\nB,,\nC,,\n"};
  scenario.Probe("A", "B=100 C=100").Probe("B", "C=100").Probe("192.0.2.1", "A=3 B=60 C=90");
  const NamedOrigin origin = ShopOrigin({{address}});
  return PreviewCutover(
      origin, PlanWithDeployment(PlanWithOrigin(scenario.Build(), origin), deployment), misses);
}

TEST(CutoverPreview, WithNoParentEveryEdgeFetchesToday) {
  const CutoverPreview preview = PreviewWith({});
  EXPECT_EQ(preview.today.fetchers, 3);
  EXPECT_NEAR(preview.today.miss_ms.value_or(0), 51, 0.01);
  EXPECT_EQ(preview.proposed.fetchers, 1);
  EXPECT_NEAR(preview.proposed.to_origin_ms.value_or(0), 3, 0.01);
  EXPECT_NEAR(preview.proposed.miss_ms.value_or(0), 3 + 200.0 / 3, 0.01);
}

TEST(CutoverPreview, WeighsEachEdgeByItsMisses) {
  const CutoverPreview preview = PreviewWith({}, "192.0.2.1", {{0, 90}, {2, 10}});
  EXPECT_EQ(preview.misses, 100);
  EXPECT_NEAR(preview.today.miss_ms.value_or(0), 0.9 * 3 + 0.1 * 90, 0.01);
  EXPECT_NEAR(preview.proposed.miss_ms.value_or(0), 0.9 * 3 + 0.1 * 103, 0.01);
}

TEST(CutoverPreview, CountsTheEdgesThatWouldChangeAndThoseAlreadyCutOver) {
  Cutover cutover = {.pops = {{"b", true}}, .percent = 0};
  cutover.parents[{}] = {"c"};
  cutover.parents[{.edge = "a"}] = {"a"};
  const CutoverPreview preview = PreviewWith({.cutover = cutover});
  EXPECT_THAT(preview.today.upper_tiers, ElementsAre(0, 2));
  EXPECT_THAT(preview.proposed.upper_tiers, ElementsAre(0));
  EXPECT_EQ(preview.edges_changed, 2);
  EXPECT_EQ(preview.edges_enabled, 1);
}

TEST(CutoverPreview, CountsOnlyPopsWithNodesAndGivesNoTimesForAnOriginThatNothingPlaces) {
  const CutoverPreview preview = PreviewWith({.nodes = {{"b-1", {"b-1", "B"}}}}, "192.0.2.99");
  EXPECT_EQ(preview.edges, 1);
  EXPECT_FALSE(preview.proposed.miss_ms);
}

}  // namespace
}  // namespace uptier
