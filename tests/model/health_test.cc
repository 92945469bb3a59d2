#include "model/health.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Health, ForgettingAPopClearsItsOutageAndTheCutsTowardsIt) {
  Health health = {.pops = {{"fra", Outage::kDown}, {"ord", Outage::kDown}},
                   .cuts = {{"sin", "fra"}, {"fra", "ord"}}};
  health.Forget("fra");
  EXPECT_TRUE(health == (Health{.pops = {{"ord", Outage::kDown}}, .cuts = {{"fra", "ord"}}}));
}

TEST(Outage, KeepsItsReleasedSpellings) {
  EXPECT_STREQ(Name(Outage::kDown), "down");
  EXPECT_STREQ(Name(Outage::kIsolated), "unfit");
  EXPECT_STREQ(Name(Outage::kUnproven), "unproven");
}

}  // namespace
}  // namespace uptier
