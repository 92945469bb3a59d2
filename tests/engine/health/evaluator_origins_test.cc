#include "engine/health/evaluator.h"
#include "tests/engine/health/running_fleet.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Standby, IsNotUsedWhileThePopsReachAnOriginThatShutsOthersOut) {
  WitnessedFleet witnessed = RunningFleet(
      "pop,lat,lon,asn\nIAD,39,-77,1\nFRA,50,9,1\nORD,42,-88,1\n", {{"a", "a"}, {"b", "b"}});
  witnessed.Pass(5, Failing(absl::StrCat("a>", MainSubject(kShopHostname), ",b>",
                                         MainSubject(kShopHostname))));
  EXPECT_FALSE(OriginIn(witnessed).on_standby);
  witnessed.Pass(2, kMainDead);
  EXPECT_TRUE(OriginIn(witnessed).on_standby);
}

TEST(Standby, TakesOverWithItsOwnUpperTierAndNoPopIsMarkedDown) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(2, kMainDead);
  EXPECT_THAT(Serving(OriginIn(witnessed)), ElementsAre("192.0.2.2"));
  EXPECT_EQ(Summary(witnessed.plan(), kShopHostname, "shop"), "probe FRA IAD");
  EXPECT_THAT(witnessed.plan().health().pops, IsEmpty());
  witnessed.Pass(100, kAllWell);
  EXPECT_TRUE(OriginIn(witnessed).on_standby);
}

TEST(Standby, FailsBackByItselfOnlyIfAsked) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.SetOrigin(OriginWithStandby(/*auto_failback=*/true));
  witnessed.Pass(2, kMainDead);
  witnessed.Pass(20, kAllWell);
  EXPECT_TRUE(OriginIn(witnessed).on_standby);
  witnessed.Pass(1, kAllWell);
  EXPECT_FALSE(OriginIn(witnessed).on_standby);
}

TEST(Standby, A503IsMaintenanceForTheGraceTime) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(5, Failing("*>" + MainSubject(kShopHostname), CheckStatus::kMaintenance));
  EXPECT_FALSE(OriginIn(witnessed).on_standby);
  witnessed.Pass(1, Failing("*>" + MainSubject(kShopHostname), CheckStatus::kMaintenance));
  EXPECT_TRUE(OriginIn(witnessed).on_standby);
}

TEST(Standby, IsNotUsedIfItIsDownToo) {
  WitnessedFleet witnessed = RunningFleet();
  witnessed.Pass(3, Failing(absl::StrCat("*>", MainSubject(kShopHostname), ",*>",
                                         StandbySubject(kShopHostname))));
  EXPECT_THAT(witnessed.Evaluate(),
              ElementsAre(testing::Field(&HealthTransition::kind,
                                         HealthTransition::Kind::kMainAndStandbyDown)));
}

}  // namespace
}  // namespace uptier
