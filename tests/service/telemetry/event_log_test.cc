#include "service/telemetry/event_log.h"

#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class EventLogTest : public testing::Test {
 protected:
  EventLogTest() {
    service.Start();
    log.emplace(service.service().store(), metrics, clock);
  }

  SimulatedClock clock;
  TestService service{clock};
  Metrics metrics;
  std::optional<EventLog> log;
  std::vector<Event> events = {{.kind = "pop.down", .enforced = true}, {.kind = "origin.failover"}};
};

TEST_F(EventLogTest, StoresAndCountsEventsAndMarksOneEnforcedLater) {
  log->Record(events);
  EXPECT_EQ(events[1].time, clock.Now());
  EXPECT_THAT(service.Get("/v1/events").Each("/events", "/kind"), ElementsAre("origin.failover"));
  EXPECT_THAT(metrics.Text({}), HasSubstr(R"(enforced_total{kind="origin.failover"} 0)"));
  log->Enforced(events[1]);
  EXPECT_THAT(service.Get("/v1/events").Each("/totals", "/enforced"), ElementsAre("1", "1"));
  EXPECT_THAT(metrics.Text({}), HasSubstr(R"(enforced_total{kind="origin.failover"} 1)"));
}

TEST_F(EventLogTest, AnEventThatCannotBeStoredIsStillCounted) {
  ASSERT_OK(service.service().store().Write(
      [](Database& db) { return db.Run("DROP TABLE events", {}); }));
  log->Record(events);
  EXPECT_THAT(metrics.Text({}), HasSubstr(R"(enforced_total{kind="pop.down"} 1)"));
}

}  // namespace
}  // namespace uptier
