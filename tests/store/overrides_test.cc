#include "store/overrides.h"

#include "store/zones.h"
#include "tests/store/tables_fixture.h"

namespace uptier {
namespace {

using StoredOverridesTest = TablesTest;

TEST_F(StoredOverridesTest, LoadingAnEditReplacesWhatItWroteAndNothingElse) {
  const auto set = [&](const Zone& zone, const char* region, bool enabled) {
    ASSERT_OK(ChangeHint(*db, {{Ip("192.0.2.1"), zone}, region}, "", "test"));
    ASSERT_OK(SetZoneSetting(*db, zone, kSmartTopology, {enabled, now}));
  };
  for (const Zone& zone : {shop, blog}) set(zone, "lab:a", false);
  EXPECT_FALSE(GetZoneSetting(*db, shop, kSmartTopology).value().enabled);
  EXPECT_TRUE(GetZoneSetting(*db, shop, kTieredCaching).value().enabled);
  Overrides overrides;
  ASSERT_OK(LoadOverrides(*db, overrides));
  for (const Zone& zone : {shop, blog}) set(zone, "", true);
  ASSERT_OK(LoadEdited(*db, std::vector<OriginId>{{Ip("192.0.2.1"), shop}, {AnyAddress(), shop}},
                       overrides));
  EXPECT_EQ(overrides.Zones().size(), 1);
  EXPECT_EQ(overrides.hints.Find({Ip("192.0.2.1"), blog}), "lab:a");
  EXPECT_TRUE(overrides.SettingsOf(blog) == ZoneSettings{.smart_topology = false});
}

}  // namespace
}  // namespace uptier
