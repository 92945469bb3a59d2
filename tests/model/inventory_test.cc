#include "model/inventory.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Inventory, IdsFollowNamesWithoutRegardToCase) {
  const Inventory pops({{.name = "ORD"}, {.name = "ams"}, {.name = "FRA"}});
  EXPECT_EQ(pops.Find("AMS"), 0);
  EXPECT_EQ(pops.Find("ord"), 2);
  EXPECT_EQ(pops.Find("SIN"), kNoPop);
  EXPECT_EQ(pops.NameOf(kNoPop), "");
  EXPECT_TRUE(absl::IsNotFound(pops.Require("FRAA").status()));
  EXPECT_ERROR(pops.Require("FRAA"), "mean \"FRA\"");
}

TEST(Inventory, APopWithNoFacilityIsInOneOfItsOwnName) {
  const Inventory pops({{.name = "A"}, {.name = "B", .facility = "a"}, {.name = "C"}});
  EXPECT_TRUE(pops.ShareFacility(0, 1));
  EXPECT_FALSE(pops.ShareFacility(0, 2));
}

TEST(Inventory, PopsWithNoContourMakeTheHomeContour) {
  const Inventory pops(
      {{.name = "A", .contour = "EU"}, {.name = "B"}, {.name = "C", .contour = "eu"}});
  EXPECT_EQ(pops.contours(), 2);
  EXPECT_EQ(pops.ContourOf(1), kHomeContour);
  EXPECT_TRUE(absl::IsNotFound(pops.RequireContour("us").status()));
  const Inventory europe = pops.Only(pops.RequireContour("Eu").value());
  ASSERT_EQ(europe.size(), 2);
  EXPECT_EQ(europe[1].name, "C");
  EXPECT_EQ(europe.ContourName(0), "eu");
}

}  // namespace
}  // namespace uptier
