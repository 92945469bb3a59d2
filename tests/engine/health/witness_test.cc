#include "engine/health/witness.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Witness, FailureDomainsAreFacilitiesOrNetworksWhicheverAreFewer) {
  const auto domains = [](const Witness& other) {
    const Witness first = {.facility = "a", .asn = 1};
    const Witness* const both[] = {&first, &other};
    EXPECT_EQ(first.SharesFateWith(other), CountFailureDomains(both) == 1);
    return CountFailureDomains(both);
  };
  EXPECT_EQ(domains({.facility = "a", .asn = 2}), 1);
  EXPECT_EQ(domains({.facility = "b", .asn = 1}), 1);
  EXPECT_EQ(domains({.facility = "b", .asn = 2}), 2);
  EXPECT_EQ(domains({.facility = "b"}), 2);
}

TEST(Witness, TheSetIsKeyedInLowerCaseAndAPopKeepsItsName) {
  const Witness outside[] = {{"Home", "home"}, {"fra", "elsewhere"}};
  const WitnessSet witnesses =
      MakeWitnessSet(Inventory({Pop{.name = "FRA", .facility = "Hall"}}), outside);
  EXPECT_EQ(witnesses.at("fra").facility, "hall");
  EXPECT_TRUE(witnesses.at("fra").in_fleet);
  EXPECT_FALSE(witnesses.at("home").in_fleet);
}

}  // namespace
}  // namespace uptier
