#include "store/events.h"

#include <vector>

#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using EventsTest = TablesTest;

TEST_F(EventsTest, AnEnforcedEventIsCountedButListedOnlyOnRequest) {
  Event events[] = {
      {.kind = "pop.up"}, {.kind = "pop.down", .subject = "FRA"}, {.kind = "pop.down"}};
  for (Event& event : events) ASSERT_OK(AddEvent(*db, event));
  ASSERT_OK(MarkEnforced(*db, events[1].id, "taken out"));
  EXPECT_EQ(ListEvents(*db, {}, false).value().size(), 2);

  const std::vector<Event> page =
      ListEvents(*db, {.before = events[2].id, .limit = 1}, true).value();
  ASSERT_EQ(page.size(), 1);
  EXPECT_EQ(page[0].subject + " " + page[0].action, "FRA taken out");

  const EventTotal down = CountEvents(*db).value().at(0);
  EXPECT_EQ(absl::StrCat(down.kind, " ", down.detected, " ", down.enforced), "pop.down 2 1");
}

}  // namespace
}  // namespace uptier
