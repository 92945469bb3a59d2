#include "service/origins/origin_editor.h"

#include "tests/service/origins/origins_fixture.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::SizeIs;
using testing::StartsWith;

class OriginEditorTest : public OriginsTest {
 protected:
  absl::Status Edit(absl::FunctionRef<absl::Status(OriginEditor&)> edit) {
    return EditOrigins(publisher(), {kUpkeepTurn, "a test", "tester", clock.Now()}, edit);
  }

  absl::Status Switch(bool to_standby) {
    return Edit([&](OriginEditor& editor) { return editor.Switch(id, to_standby, false); });
  }

  void RegisterPair(string_view main, string_view standby) {
    service.Ok("PUT /v1/zones/shop/origins/www.shop.example",
               absl::Substitute(R"({"members": [{"name": "$0"}, {"name": "$1", "standby": true}]})",
                                main, standby));
  }

  static std::vector<PurgeTarget> AtPath(const std::string& path) {
    return {{PurgeTarget::Kind::kUrl, kShop, path}};
  }

  const OriginId id = OriginId::Parse(kShop, "shop").value();
};

TEST_F(OriginEditorTest, AnEditIsOneAuditedVersionOrNothing) {
  Register("192.0.2.7");
  const uint64_t version = Version();
  Register("192.0.2.7");
  const auto purge_twice = [&](const OriginId& second) {
    return Edit([&](OriginEditor& editor) {
      RETURN_IF_ERROR(editor.Audit(id.zone, "purge", "/a"));
      RETURN_IF_ERROR(editor.Purge(id, AtPath("/a")));
      return editor.Purge(second, AtPath("/b"));
    });
  };
  EXPECT_TRUE(absl::IsNotFound(purge_twice(OriginId::Parse(kShop, "blog").value())));
  EXPECT_EQ(Version(), version);
  ASSERT_OK(purge_twice(id));
  EXPECT_EQ(Version(), version + 1);
  EXPECT_EQ(Published().purge_log.size(), 2);
  EXPECT_THAT(service.Get("/v1/audit?zone=shop").Each("/entries", "/detail"),
              ElementsAre(EndsWith("/a"), EndsWith("https://192.0.2.7:443")));
}

TEST_F(OriginEditorTest, AHostnameThatPassesToAnotherZoneStartsClean) {
  Register("192.0.2.7");
  service.Ok("PUT /client/v4/zones/shop/origin/cloud_regions/batch",
             R"([{"origin_ip": "www.shop.example", "vendor": "aws", "region": "us-east-1"}])");
  ASSERT_THAT(service.Tiers(kShop, "shop"), StartsWith("hint"));
  ASSERT_OK(Edit([&](OriginEditor& editor) { return editor.Purge(id, AtPath("/a")); }));
  const uint64_t newest = Published().purges.newest();
  Registration taken = Published().registration;
  taken.zone = Zone::Parse("blog").value();
  ASSERT_OK(Edit([&](OriginEditor& editor) { return editor.Register(taken, {}); }));
  EXPECT_EQ(Published().registration, taken);
  EXPECT_GT(Published().purges.all, newest);
  EXPECT_EQ(service.Get("/client/v4/zones/shop/origin/cloud_regions")["/result"], "[]");
}

TEST_F(OriginEditorTest, OnlyAChangeOfServerCountsAsASwitch) {
  Register("192.0.2.7");
  EXPECT_ERROR(Switch(true), "no standby");
  RegisterPair("192.0.2.7", "192.0.2.8");
  for (const bool to_standby : {true, true, false}) ASSERT_OK(Switch(to_standby));
  EXPECT_EQ(Published().switch_count, 2U);
}

TEST_F(OriginEditorTest, AnOriginStaysOnItsStandbyUntilThatIsPromotedOrDropped) {
  RegisterPair("192.0.2.7", "192.0.2.8");
  ASSERT_OK(Switch(true));
  RegisterPair("192.0.2.9", "192.0.2.8");
  EXPECT_TRUE(Published().on_standby);
  RegisterPair("192.0.2.8", "192.0.2.9");
  EXPECT_FALSE(Published().on_standby);
  ASSERT_OK(Switch(true));
  Register("192.0.2.8");
  EXPECT_FALSE(Published().on_standby);
}

TEST_F(OriginEditorTest, AMirroredOriginKeepsThisServicesPurgesAndAnswers) {
  service.dns["back.example"] = {Ip("192.0.2.7")};
  Register("back.example");
  NamedOrigin theirs = Published();
  theirs.registration.probe_path = "/p";
  theirs.resolved["back.example"] = {Ip("192.0.2.8")};
  theirs.Purge(AtPath("/theirs")[0], clock.Now(), 1);
  ASSERT_OK(Edit([&](OriginEditor& editor) { return editor.Purge(id, AtPath("/ours")); }));
  ASSERT_OK(Edit([&](OriginEditor& editor) { return editor.Mirror(theirs); }));
  EXPECT_EQ(Published().registration.probe_path, "/p");
  EXPECT_THAT(Published().purges.urls, SizeIs(2));
  EXPECT_THAT(Addresses(), ElementsAre("192.0.2.7"));
}

TEST_F(OriginEditorTest, AFullZoneDropsTheOldestOfItsLongestLog) {
  Register("192.0.2.7");
  Register("192.0.2.7", "img.shop.example");
  const std::string one_image = R"({"urls": ["img.shop.example/a"]})";
  service.Ok("POST /v1/zones/shop/purge", one_image);
  const std::vector<PurgeTarget> tags(PurgeLog::kMaxEntriesPerZone - 1,
                                      PurgeTarget::ParseTag("news").value());
  ASSERT_OK(Edit([&](OriginEditor& editor) { return editor.Purge(id, tags); }));
  const uint64_t oldest = Published().purge_log.After(0).front().serial;
  EXPECT_EQ(Published().purge_log.horizon(), 0);

  service.Ok("POST /v1/zones/shop/purge", one_image);
  EXPECT_EQ(Published().purge_log.horizon(), oldest);
  EXPECT_EQ(Published().purge_log.size(), PurgeLog::kMaxEntriesPerZone - 2);
  EXPECT_EQ(Published("img.shop.example").purge_log.size(), 2);
  ASSERT_OK(Edit([&](OriginEditor& editor) {
    EXPECT_EQ(editor.db().QueryInt("SELECT count(*) FROM purges").value(),
              PurgeLog::kMaxEntriesPerZone);
    return absl::OkStatus();
  }));
}

TEST_F(OriginEditorTest, AMirroredOriginCannotBeUnderAnotherZonesWildcard) {
  Register("192.0.2.7", "*.shop.example");
  NamedOrigin theirs = Published("*.shop.example");
  theirs.registration.hostname = kShop;
  theirs.registration.zone = Zone::Parse("blog").value();
  EXPECT_ERROR(Edit([&](OriginEditor& editor) { return editor.Mirror(theirs); }), "zone shop");
}

}  // namespace
}  // namespace uptier
