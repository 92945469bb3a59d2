#include "service/config/failover_config.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(FailoverConfig, AWitnessNeedsANameWhichIsAlsoItsDefaultFacility) {
  Witness witness = {.name = "Home", .contour = "Isle"};
  ASSERT_OK(CheckWitness(witness, {}));
  EXPECT_EQ(witness.facility, "home");
  EXPECT_EQ(witness.contour, "isle");
  Witness nameless;
  EXPECT_ERROR(CheckWitness(nameless, {}), "needs a name");
}

TEST(FailoverConfig, ADnsRecordNeedsItsZoneAnAddressAndAKeyAndIsListedOnce) {
  const DnsRecord good = {
      "www.shop.example", {"a.shop.example", "shop.example", {"192.0.2.53", 53}}, "key"};
  const auto check = [&](void (*edit)(DnsRecord&)) {
    DnsRecord record = good;
    edit(record);
    return CheckDnsRecord(record, {&good, 1});
  };
  ASSERT_OK(check([](DnsRecord& record) { record.name.name = "shop.example"; }));
  EXPECT_ERROR(check([](DnsRecord& record) { record.name.name = "A.shop.example"; }), "repeated");
  EXPECT_ERROR(check([](DnsRecord& record) { record.name.name = "ashop.example"; }),
               "not in the zone");
  EXPECT_ERROR(check([](DnsRecord& record) { record.name.server.host = "ns.example"; }), "address");
  EXPECT_ERROR(check([](DnsRecord& record) { record.key_file = ""; }), "key_file");
}

TEST(FailoverConfig, RefusesAnUnknownModeAndTooShortAnInterval) {
  EXPECT_ERROR(Validate(FailoverConfig{.origins = "on"}), "failover.origins");
  EXPECT_ERROR(Validate(FailoverConfig{.policy = {.interval = absl::Milliseconds(99)}}),
               "failover.interval");
}

TEST(FailoverConfig, AContoursTokenNeverCrossesTheNetworkInTheClear) {
  ASSERT_OK(Validate(ContourConfig{"isle", "https://main.example", "token"}));
  ASSERT_OK(Validate(ContourConfig{"isle", "http://127.0.0.1:7401", "token"}));
  EXPECT_ERROR(Validate(ContourConfig{"isle", "http://main.example", "token"}), "https");
}

}  // namespace
}  // namespace uptier
