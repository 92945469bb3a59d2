#include "model/zone.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Zone, ComparesWithoutCaseAndKeepsItsSpelling) {
  EXPECT_EQ(Zone::Parse("Shop").value(), Zone::Parse("SHOP").value());
  EXPECT_EQ(Zone::Parse("Shop")->name(), "Shop");
  EXPECT_ERROR(Zone::Parse("a b"), "not a zone name");
  EXPECT_ERROR(Zone::Parse(std::string(33, 'a')), "not a zone name");
}

TEST(Zone, SortsWithoutCaseAndAfterNoZone) {
  EXPECT_TRUE(Zone::Parse("a").value() < Zone::Parse("B").value());
  EXPECT_TRUE(Zone::ParseOptional("").value() < Zone::Parse("a").value());
}

TEST(Zone, SettlesOnOneSpellingInEitherOrder) {
  Zone upper = Zone::Parse("SHOP").value();
  Zone mixed = Zone::Parse("Shop").value();
  upper.MergeSpelling(Zone::Parse("Shop").value());
  mixed.MergeSpelling(Zone::Parse("SHOP").value());
  EXPECT_EQ(upper.name(), mixed.name());
}

}  // namespace
}  // namespace uptier
