#include "ipranges/catalogue.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Catalogue, AcceptsOtherSpellingsAndSuggestsTheClosest) {
  const Catalogue catalogue = Catalogue::BuiltIn();
  EXPECT_EQ(catalogue.NameOf(catalogue.Require("Azure", "NorwayE").value()), "azure:norwayeast");
  EXPECT_EQ(catalogue.NameOf(catalogue.Require("oracle", "uk-london-1").value()),
            "oci:uk-london-1");
  EXPECT_ERROR(catalogue.Require("aws", "us-est-1"), "did you mean \"us-east-1\"");
  EXPECT_ERROR(catalogue.Require("amazon", "us-east-1"), "unknown vendor");
}

TEST(Catalogue, TakesAWholeNameOnlyWithItsVendor) {
  const Catalogue catalogue = Catalogue::BuiltIn();
  EXPECT_EQ(catalogue.NameOf(catalogue.Require("Azure:West Europe").value()), "azure:westeurope");
  EXPECT_ERROR(catalogue.Require("us-east-1"), "VENDOR:REGION");
}

TEST(Catalogue, IdsFollowNamesAndALaterRegionReplacesAnEarlier) {
  const Catalogue catalogue = Catalogue()
                                  .With({{.name = "lab:b", .city = "Old"}})
                                  .With({{.name = "lab:b", .city = "New"}, {.name = "lab:a"}});
  ASSERT_EQ(catalogue.size(), 2);
  EXPECT_EQ(catalogue.Find("lab:b"), 1);
  EXPECT_EQ(catalogue[1].city, "New");
  EXPECT_EQ(catalogue.NameOf(catalogue.Find("lab:c")), "");
}

}  // namespace
}  // namespace uptier
