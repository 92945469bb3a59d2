#include "store/files/hints_file.h"

#include <string>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

absl::StatusOr<Hints> HintsIn(const std::string& rows) {
  return ReadHints(File("zone,ip,vendor,region\nshop,192.0.2.1,aws,us-east-1\n" + rows),
                   Catalogue::BuiltIn());
}

TEST(HintsFile, TakesARepeatAndAnotherZonesRegionForOneAddress) {
  const Hints hints =
      HintsIn("SHOP,192.0.2.1,AWS,US-EAST-1\nblog,192.0.2.1,gcp,us-east4\n").value();
  EXPECT_EQ(hints.Find(OriginId::Parse("192.0.2.1", "shop").value()), "aws:us-east-1");
  EXPECT_EQ(hints.Find(OriginId::Parse("192.0.2.1", "blog").value()), "gcp:us-east4");
}

TEST(HintsFile, RefusesAContradictionAnUnknownRegionAndNoZone) {
  EXPECT_ERROR(HintsIn("Shop,192.0.2.1,gcp,us-east4\n"), "on line 2");
  EXPECT_ERROR(HintsIn("shop,192.0.2.2,aws,nowhere\n"), "f.csv:3: unknown region");
  EXPECT_ERROR(HintsIn(",192.0.2.2,aws,us-east-1\n"), "zone");
}

}  // namespace
}  // namespace uptier
