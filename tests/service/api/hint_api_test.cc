#include "service/api/hint_api.h"

#include "store/zones.h"
#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

using HintApi = ExampleServiceTest;

TEST_F(HintApi, AHintIsInItsZonesAnswersOnceItIsAcknowledged) {
  const std::string which = R"({"zone": "blog", "origin_ip": "2001:db8::7"})";
  const auto set = Call(api::SetHint, R"({"zone": "blog", "origin_ip": "2001:DB8:0::7",
                                          "vendor": "AZURE", "region": "GermanyWC"})");
  EXPECT_EQ(set.value().origin().basis(), "hint");
  EXPECT_EQ(Call(api::GetHint, which).value().hint().region(), "germanywestcentral");
  EXPECT_EQ(Tiers("2001:db8::7", "blog"), "hint FRA LHR");
  EXPECT_EQ(Tiers("2001:db8::7", "shop"), "spread");

  ASSERT_OK(Call(api::DeleteHint, which));
  EXPECT_EQ(Tiers("2001:db8::7", "blog"), "spread");
  EXPECT_TRUE(absl::IsNotFound(Call(api::GetHint, which).status()));
  EXPECT_TRUE(absl::IsNotFound(Call(api::DeleteHint, which).status()));
}

TEST_F(HintApi, SettingTheSameHintAgainChangesNothing) {
  const uint64_t version = Version();
  const size_t entries = service.Get("/v1/audit").Each("/entries").size();
  SetHint("shop", kAnycast, "ap-southeast-1");
  EXPECT_EQ(Version(), version);
  EXPECT_THAT(service.Get("/v1/audit").Each("/entries"), SizeIs(entries));
}

TEST_F(HintApi, ABadItemOfABatchFailsAlone) {
  const auto set = Call(api::BatchSetHints, R"({"zone": "blog", "hints": [
      {"zone": "shop", "origin_ip": "::6", "vendor": "aws", "region": "us-east-1"},
      {"origin_ip": "::7", "vendor": "aws", "region": "us-east-1"}]})")
                       .value();
  ASSERT_EQ(set.failed_size(), 1);
  EXPECT_THAT(set.failed(0).error(), HasSubstr("another zone"));
  const auto deleted =
      Call(api::BatchDeleteHints, R"({"zone": "blog", "origin_ips": ["::6", "::7"]})").value();
  EXPECT_EQ(deleted.failed().at(0).hint().origin_ip(), "::6");
  EXPECT_EQ(deleted.succeeded().at(0).origin_ip(), "::7");
}

TEST_F(HintApi, AZoneListsItsOwnHintsAndTheOperatorAll) {
  SetHint("blog", "::7", "us-east-1");
  EXPECT_EQ(Call(api::ListHints, "{}").value().total_count(), 2U);
  const auto own = Call(api::ListHints, "{}", As(Role::kZone, "blog")).value();
  ASSERT_EQ(own.hints_size(), 1);
  EXPECT_EQ(own.hints(0).origin_ip(), "::7");
}

TEST_F(HintApi, AZonesSettingsTurnOffItsChoiceOfTierAndThenItsTiers) {
  const auto set = [&](string_view name, bool enabled) {
    return Call(api::SetSwitch, absl::Substitute(R"({"zone": "shop", "name": "$0", "enabled": $1})",
                                                 name, enabled));
  };
  ASSERT_OK(set(kSmartTopology, false));
  EXPECT_EQ(Tiers(kAnycast, "shop"), "spread");
  EXPECT_EQ(Tiers("192.0.2.7", "shop"), "spread");
  ASSERT_OK(set(kTieredCaching, false));
  EXPECT_THAT(service.Get("/v1/upstream?ip=192.0.2.7&zone=shop&pop=SYD").Each("/route"),
              ElementsAre("origin"));
  EXPECT_THAT(Explanation("::7", "shop"), HasSubstr("tiered caching off"));
  EXPECT_EQ(Tiers("192.0.2.7", "blog"), "probe LHR FRA");
  ASSERT_OK(set(kTieredCaching, true));
  ASSERT_OK(set(kSmartTopology, true));
  EXPECT_EQ(Tiers(kAnycast, "shop"), "hint SIN HKG");
  EXPECT_ERROR(set("turbo", true), "not a zone setting");
}

TEST_F(HintApi, AZoneListsItsOriginsWithSuggestions) {
  service.Ok("POST /v1/probes", R"({"samples": [
      {"pop": "SIN", "target": "203.0.113.10", "rtt_ms": 1, "zone": "blog"},
      {"pop": "SIN", "target": "198.18.16.10", "rtt_ms": 1, "zone": "blog"},
      {"pop": "SIN", "target": "10.0.0.1", "rtt_ms": 1, "zone": "blog"}]})");
  service.Ok("POST /v1/replan");
  const JsonReply list = service.Get("/v1/zones/blog/origins");
  EXPECT_THAT(list.Each("/origins", "/origin/ip"),
              ElementsAre("10.0.0.1", "198.18.16.10", kAnycast));
  EXPECT_THAT(list.Each("/origins", "/origin/anycast"), ElementsAre("unknown", "no", "yes"));
  EXPECT_THAT(list.Each("/origins", "/suggested_region"),
              ElementsAre("", "aws:ap-southeast-1", "aws:ap-southeast-1"));
  EXPECT_EQ(list["/origins/1/would_gain"], "false");
  EXPECT_EQ(list["/origins/2/would_gain"], "true");
}

}  // namespace
}  // namespace uptier
