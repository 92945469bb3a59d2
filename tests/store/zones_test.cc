#include "store/zones.h"

#include <utility>
#include <vector>

#include "store/history.h"
#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using ZonesTest = TablesTest;

TEST_F(ZonesTest, AZoneKeepsItsFirstSpelling) {
  for (const auto& [ip, zone] : {std::pair("192.0.2.1", "Shop"), {"192.0.2.2", "SHOP"}}) {
    ASSERT_OK(ChangeHint(*db, {OriginId::Parse(ip, zone).value(), "aws:us-east-1"}, "", "test"));
  }
  const std::vector<StoredHint> hints = ListHints(*db, shop).value();
  ASSERT_EQ(hints.size(), 2);
  EXPECT_EQ(hints.back().origin.zone.name(), "Shop");
}

TEST_F(ZonesTest, AnEmptyRegionDeletesAHintButNotTheFilesCopyOfIt) {
  const OriginId origin = {Ip("192.0.2.1"), shop};
  ASSERT_OK(SetFileHint(*db, origin, "lab:a"));
  ASSERT_OK(ChangeHint(*db, {origin, "lab:a", now}, "", "test"));
  EXPECT_EQ(FindHint(*db, origin).value().value().modified, now);
  ASSERT_OK(ChangeHint(*db, {origin, ""}, "lab:a", "test"));
  EXPECT_EQ(CountHints(*db, shop).value(), 0);
  EXPECT_EQ(ListAudit(*db, {}).value().at(0).action, "hint.delete");
  EXPECT_EQ(ListFileHints(*db).value().at(0).region, "lab:a");
  ASSERT_OK(SetFileHint(*db, origin, ""));
  EXPECT_EQ(ListFileHints(*db).value().size(), 0);
}

}  // namespace
}  // namespace uptier
