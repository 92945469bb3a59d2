#include "engine/health/admission.h"

#include <string>

#include "tests/engine/health/running_fleet.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Admission, TheOldAddressServesUntilTwoNetworksReachTheNew) {
  WitnessedFleet witnessed = RunningFleet();
  NamedOrigin moved = OriginIn(witnessed);
  moved.registration.members[0].name = "192.0.2.9";
  HoldNewServers(OriginIn(witnessed), witnessed.plan(), moved);
  witnessed.SetOrigin(moved);
  const std::string subject = ServerSubject("192.0.2.9:443");
  witnessed.Pass(5, [&](const std::string& witness, const std::string& checked) {
    return checked == subject && witness != "fra" ? CheckStatus::kDown : CheckStatus::kUp;
  });
  EXPECT_THAT(Serving(OriginIn(witnessed)), ElementsAre(kMainAddress));
  witnessed.Pass(1, kAllWell);
  EXPECT_THAT(Serving(OriginIn(witnessed)), ElementsAre("192.0.2.9"));
}

TEST(Admission, ANewPopWaitsButNotForWitnessesThatAreGone) {
  for (const bool witnesses_stay : {true, false}) {
    WitnessedFleet witnessed = RunningFleet();
    Nodes before = witnessed.plan().deployment().nodes;
    before.erase("IAD");
    Health health = witnessed.plan().health();
    HoldNewPops(before, witnessed.plan().deployment().nodes, witnessed.plan().pops(), health);
    witnessed.SetHealth(health);
    witnessed.Pass(30, kIadDead);
    EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe ORD FRA");
    witnesses_stay ? witnessed.Pass(1, kAllWell)
                   : witnessed.Pass(8, kAllWell, {"fra", "iad", "nrt", "ord", "sin"});
    EXPECT_EQ(Summary(witnessed.plan(), kMainAddress), "probe IAD ORD");
  }
}

TEST(Admission, TheOldAddressDoesNotServeUnderANewHostHeader) {
  const WitnessedFleet witnessed = RunningFleet();
  NamedOrigin moved = ShopOrigin({{"192.0.2.9"}});
  moved.registration.host_header = "other.example";
  HoldNewServers(OriginIn(witnessed), witnessed.plan(), moved);
  EXPECT_THAT(Serving(moved), IsEmpty());
}

TEST(Admission, NothingWaitsWhereThereAreNoWitnesses) {
  NamedOrigin moved = ShopOrigin({{"192.0.2.9"}});
  HoldNewServers(OriginWithStandby(), Scenario().Build(), moved);
  EXPECT_THAT(Serving(moved), ElementsAre("192.0.2.9"));
}

}  // namespace
}  // namespace uptier
