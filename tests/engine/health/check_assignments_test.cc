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

TEST(CheckTarget, IsAboutAPopAHostnameOrAnAddressThatTheGuardAllows) {
  const Plan plan = RunningFleet().plan();
  for (const auto& [target, endpoint] : {std::pair("fra", "10.0.0.1:7443"),
                                         {"WWW.shop.example", "192.0.2.1:443"},
                                         {"192.0.2.7:81", "192.0.2.7:81"}}) {
    EXPECT_EQ(CheckTarget::About(target, plan).value().servers.at(0).endpoint(), endpoint);
  }
  EXPECT_ERROR(CheckTarget::About("127.0.0.1", plan), "loopback");
  EXPECT_TRUE(absl::IsNotFound(CheckTarget::About("unknown.example", plan).status()));
}

}  // namespace
}  // namespace uptier
