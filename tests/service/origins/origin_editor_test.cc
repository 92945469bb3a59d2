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

  const OriginId id = OriginId::Parse(kShop, "shop").value();
};

TEST_F(OriginEditorTest, AnEditIsOneAuditedVersionOrNothing) {
  Register("192.0.2.7");
  const uint64_t version = Version();
  Register("192.0.2.7");
  const auto purge_twice = [&](const OriginId& second) {
    return Edit([&](OriginEditor& editor) {
      RETURN_IF_ERROR(editor.Purge(id, std::vector<std::string>{"/a"}));
      return editor.Purge(second, std::vector<std::string>{"/b"});
    });
  };
  EXPECT_TRUE(absl::IsNotFound(purge_twice(OriginId::Parse(kShop, "blog").value())));
  EXPECT_EQ(Version(), version);
  ASSERT_OK(purge_twice(id));
  EXPECT_EQ(Version(), version + 1);
  EXPECT_THAT(service.Get("/v1/audit?zone=shop").Each("/entries", "/detail"),
              ElementsAre(EndsWith("/b"), EndsWith("/a"), EndsWith("https://192.0.2.7:443")));
}

TEST_F(OriginEditorTest, AHostnameThatPassesToAnotherZoneStartsClean) {
  Register("192.0.2.7");
  service.Ok("PUT /client/v4/zones/shop/origin/cloud_regions/batch",
             R"([{"origin_ip": "www.shop.example", "vendor": "aws", "region": "us-east-1"}])");
  ASSERT_THAT(service.Tiers(kShop, "shop"), StartsWith("hint"));
  ASSERT_OK(
      Edit([&](OriginEditor& editor) { return editor.Purge(id, std::vector<std::string>{"/a"}); }));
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
  theirs.purges.PurgeUrl("/theirs", clock.Now());
  ASSERT_OK(Edit(
      [&](OriginEditor& editor) { return editor.Purge(id, std::vector<std::string>{"/ours"}); }));
  ASSERT_OK(Edit([&](OriginEditor& editor) { return editor.Mirror(theirs); }));
  EXPECT_EQ(Published().registration.probe_path, "/p");
  EXPECT_THAT(Published().purges.urls, SizeIs(2));
  EXPECT_THAT(Addresses(), ElementsAre("192.0.2.7"));
}

}  // namespace
}  // namespace uptier
