#include "engine/health/check_assignments.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tests/engine/health/running_fleet.h"
#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TEST(CheckAssignments, AnOriginIsCheckedBySevenOfALargeFleet) {
  std::string pops = kFivePops;
  for (int i = 0; i < 40; ++i) absl::StrAppend(&pops, "P", i, ",0,", i, "\n");
  const WitnessedFleet witnessed = RunningFleet(pops, {{"home", "home"}});
  std::vector<std::string> checkers;
  for (const auto& [name, witness] : witnessed.witness_set()) {
    if (std::ranges::count(witnessed.Check(name, kAllWell).results, MainSubject(kShopHostname),
                           &CheckResult::subject) > 0)
      checkers.push_back(name);
  }
  EXPECT_THAT(checkers, testing::AllOf(testing::SizeIs(7), testing::Contains("home")));
}

TEST(CheckAssignments, AWitnessChecksEveryOtherPopOfItsOwnContour) {
  const WitnessedFleet witnessed = RunningFleet(
      "pop,lat,lon,contour\nFRA,50,9\nIAD,39,-77\nORD,42,-88\nAKL,,,isle\nCHC,,,isle\nWLG,,,"
      "isle\n");
  std::vector<std::string> subjects;
  for (const CheckResult& result : witnessed.Check("akl", kAllWell).results)
    subjects.push_back(result.subject);
  EXPECT_THAT(subjects, ElementsAre("pop chc", "pop wlg"));
}

TEST(CheckAssignments, InALargeFleetAnEdgeChecksItsUpperTiersAndEachOtherPopHasAFewWitnesses) {
  std::string pops = "pop,lat,lon,tier\nfra,50,9,1\niad,39,-77,1\n";
  for (int i = 0; i < 98; ++i) absl::StrAppend(&pops, "p", i, ",0,", i, ",2\n");
  const Plan bare = Scenario{.pops = pops}.Build();
  Deployment deployment;
  std::vector<Observer> present;
  for (uint32_t i = 0; i < 500; ++i) {
    const Observer& node =
        present.emplace_back(Observer{bare.pops()[i / 5].name, absl::StrCat("n", i)});
    deployment.nodes[node.node] = {node.node, node.witness, IpAddress::V4(0x0A000001 + i)};
  }
  std::ranges::sort(present);
  const CheckAssignments assignments(PlanWithDeployment(bare, deployment),
                                     MakeWitnessSet(bare.pops(), {}), present);
  std::map<std::string, std::map<std::string, int>> nodes_checking;  // By subject and witness.
  for (const Observer& node : present) {
    const std::vector<const CheckTarget*> targets = assignments.For(node);
    EXPECT_THAT(targets, testing::SizeIs(testing::AllOf(testing::Ge(7), testing::Le(20))));
    for (const CheckTarget* target : targets) ++nodes_checking[target->subject][node.witness];
  }
  ASSERT_EQ(nodes_checking.size(), 100);
  for (const auto& [subject, witnesses] : nodes_checking) {
    const bool upper_tier = subject == "pop fra" || subject == "pop iad";
    EXPECT_GE(witnesses.size(), upper_tier ? 99 : 7) << subject;
    EXPECT_LE(witnesses.size(), upper_tier ? 99 : 33) << subject;
    EXPECT_THAT(witnesses, testing::Each(testing::Pair(testing::_, testing::Ge(2))));
  }
}

}  // namespace
}  // namespace uptier
