#include "engine/probing/assignment.h"

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "report/phrases.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

// 300 synthetic PoPs on a grid, with two nodes each, and 600 origins.
class LargeFleet : public testing::Test {
 protected:
  static Plan Build(Scenario scenario = {}) {
    scenario.pops = "pop,latitude,longitude\n";
    for (int i = 0; i < 300; ++i)
      absl::StrAppend(&scenario.pops, "p", i, ",", i / 30 * 10 - 40, ",", i % 30 * 12 - 174, "\n");
    scenario.add_overrides = [](Overrides& overrides, const Inventory& pops) {
      Deployment deployment;
      for (uint32_t i = 0; i < 600; ++i)
        deployment.nodes[absl::StrCat("n", i)] = {absl::StrCat("n", i), pops[i / 2].name,
                                                  IpAddress::V4(0x0A000000 + i)};
      overrides.deployment = std::make_shared<Deployment>(deployment);
      for (uint32_t i = 0; i < 600; ++i)
        overrides.origins.Put(
            ShopOrigin({{Address(i).ToString()}}, absl::StrCat("h", i, ".example")));
    };
    return scenario.Build();
  }

  static IpAddress Address(uint32_t number) { return IpAddress::V4(0xC6130000 + number); }
};

TEST_F(LargeFleet, EightWellSeparatedPopsProbeEachNewOriginAndAllTakeAShare) {
  const Plan plan = Build();
  const Assigner assigner(plan);
  std::map<PopId, int> shares;
  for (uint32_t i = 0; i < 600; ++i) {
    const std::vector<PopId> probers = assigner.ProbersOf(Address(i), {});
    ASSERT_EQ(probers.size(), 8);
    for (const PopId pop : probers) ++shares[pop];
    // Wherever the origin is, a vantage point is within reach.
    const Location& place = *plan.pops()[i / 2].location;
    EXPECT_TRUE(std::ranges::any_of(
        probers, [&](PopId pop) { return place.KmTo(*plan.pops()[pop].location) < 9000; }));
  }
  EXPECT_GT(shares.size(), 290);
  for (const auto& [pop, share] : shares) EXPECT_LT(share, 150);
}

TEST_F(LargeFleet, TheLikelyWinnersProbeToo) {
  const Plan plan = Build(Scenario().Probe("198.19.0.0", "p135=20 p15=80"));
  std::vector<string_view> names = Names(Assigner(plan).ProbersOf(Address(0), {}), plan.pops());
  EXPECT_THAT(names, testing::IsSupersetOf({"p135", "p15", "p134", "p136", "p105", "p165"}));
  EXPECT_LE(names.size(), 24);
}

TEST_F(LargeFleet, APopsNodesShareItsTargets) {
  const Plan plan = Build();
  const Assigner assigner(plan);
  std::vector<IpAddress> assigned;
  size_t peers = 0;
  for (const char* name : {"n0", "n1"}) {
    const Assignment assignment = assigner.ForAllNodes().at(name);
    EXPECT_THAT(assignment.addresses, testing::Not(testing::IsEmpty()));
    for (const auto& target : assignment.addresses) assigned.push_back(target->address);
    peers += assignment.peers.size();
  }
  std::vector<IpAddress> expected;
  for (uint32_t i = 0; i < 600; ++i) {
    if (assigner.ProbersOf(Address(i), {}).front() == 0) expected.push_back(Address(i));
  }
  EXPECT_THAT(assigned, testing::UnorderedElementsAreArray(expected));
  EXPECT_THAT(peers, testing::AllOf(testing::Ge(15), testing::Le(28)));
}

}  // namespace
}  // namespace uptier
