#include "engine/health/evaluator.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Timers, StartAgainAfterAnEvaluationAtWhichTheConditionFailed) {
  Timers timers;
  const auto lasted = [&](int64_t second, bool condition) {
    timers.BeginEvaluation(absl::FromUnixSeconds(second));
    return timers.Lasted("up", condition, absl::Seconds(10));
  };
  EXPECT_FALSE(lasted(0, true));
  EXPECT_TRUE(lasted(10, true));
  EXPECT_FALSE(lasted(11, false));
  EXPECT_FALSE(lasted(12, true));
  EXPECT_FALSE(lasted(21, true));
  EXPECT_TRUE(lasted(22, true));
  EXPECT_FALSE(lasted(-100, true)) << "the clock was set back";
  EXPECT_TRUE(lasted(-90, true));
}

TEST(HealthTransition, AnOutageReplacesTheCutsToAPopAndLeavingEndsThoseFromItToo) {
  Health health = {.cuts = {{"fra", "iad"}, {"iad", "sin"}, {"fra", "sin"}}};
  HealthTransition{HealthTransition::Kind::kDown, "iad"}.ApplyTo(health);
  EXPECT_EQ(health, (Health{{{"iad", Outage::kDown}}, {{"iad", "sin"}, {"fra", "sin"}}}));
  HealthTransition{HealthTransition::Kind::kGone, "iad"}.ApplyTo(health);
  EXPECT_EQ(health, (Health{.cuts = {Cut{"fra", "sin"}}}));
}

}  // namespace
}  // namespace uptier
