#include "engine/plan/pins.h"

#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

TEST(OriginPins, AZonesOwnPinComesBeforeThePinForEveryZone) {
  const Inventory pops({Pop{"FRA"}, Pop{"SIN"}});
  const IpAddress address = Ip("192.0.2.1");
  OriginPins pins;
  pins.Set({address}, {"FRA"});
  EXPECT_EQ(pins.For({address, ShopZone()}, pops).primary, 0);
  pins.Set({address, ShopZone()}, {"SIN"});
  EXPECT_EQ(pins.For({address, ShopZone()}, pops).primary, 1);
  EXPECT_EQ(pins.For({Ip("192.0.2.2")}, pops).primary, kNoPop);
}

TEST(OriginPins, TheFingerprintDependsOnlyOnWhatIsPinnedNow) {
  OriginPins pins;
  pins.Set({Ip("192.0.2.1")}, {"FRA"});
  const uint64_t one = pins.fingerprint();
  pins.Set({Ip("192.0.2.2")}, {"SIN"});
  EXPECT_NE(pins.fingerprint(), one);
  pins.Set({Ip("192.0.2.2")}, {});
  EXPECT_EQ(pins.fingerprint(), one);
}

}  // namespace
}  // namespace uptier
