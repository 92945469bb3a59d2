#include "report/transition_text.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(TransitionText, KeepsTheReleasedEventKinds) {
  using enum HealthTransition::Kind;
  for (const auto& [kind, name] : {std::pair(kAlarm, "alarm.raised"),
                                   {kAlarmCleared, "alarm.cleared"},
                                   {kDown, "pop.down"},
                                   {kIsolated, "pop.unfit"},
                                   {kRestored, "pop.restored"},
                                   {kAdmitted, "pop.admitted"},
                                   {kCut, "link.cut"},
                                   {kCutCleared, "link.mended"},
                                   {kServerAdmitted, "origin.admitted"},
                                   {kFailover, "origin.failover"},
                                   {kFailback, "origin.failback"},
                                   {kMainAndStandbyDown, "origin.stranded"},
                                   {kStandbyDown, "standby.down"},
                                   {kWitnessed, ""},
                                   {kUnwitnessed, ""},
                                   {kGone, ""}}) {
    EXPECT_EQ(Describe(HealthTransition{kind, "iad"}, Inventory({Pop{"IAD"}})).kind, name);
  }
}

TEST(TransitionText, GroupsTheWitnessesByResultWithTheFailuresFirst) {
  const Witness witnesses[] = {{"SIN"}, {"FRA"}, {"ORD"}};
  HealthTransition down = {HealthTransition::Kind::kDown, "iad"};
  for (const Witness& witness : witnesses)
    down.evidence.push_back({.witness = &witness, .status = CheckStatus::kDown, .detail = "reset"});
  down.evidence[0].status = CheckStatus::kUp;
  const TransitionText text = Describe(down, Inventory({Pop{"IAD"}}));
  EXPECT_EQ(text.subject, "IAD");
  EXPECT_EQ(text.evidence, "down from FRA and ORD (reset); up from SIN");
}

}  // namespace
}  // namespace uptier
