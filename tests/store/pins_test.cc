#include "store/pins.h"

#include "tests/store/tables_fixture.h"

namespace uptier {
namespace {

using PinsTest = TablesTest;

TEST_F(PinsTest, EachVersionHasThePinsThatWereSetUpToIt) {
  const OriginId origin = {Ip("192.0.2.1"), shop};
  ASSERT_OK(SetPin(*db, origin, {"FRA", "SIN"}, 2));
  ASSERT_OK(SetPin(*db, origin, {}, 4));
  EXPECT_TRUE(LoadPins(*db, 1).value().all().empty());
  const OriginPins then = LoadPins(*db, 3).value();
  EXPECT_EQ(then.Of(origin).fallback, "SIN");
  EXPECT_TRUE(FindPin(*db, origin).value().empty());

  EXPECT_TRUE(ReplacePins(*db, LoadPins(*db).value(), then, 5).value() == std::vector{origin});
  EXPECT_EQ(FindPin(*db, origin).value().primary, "FRA");
}

}  // namespace
}  // namespace uptier
