#include "store/files/origin_addresses.h"

#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class OriginAddressesTest : public testing::Test {
 protected:
  const IpAddress good = Ip("192.0.2.1");
  const IpAddress own = Ip("198.51.100.1");
  const AddressGuard guard{{}, {IpPrefix::Parse("198.51.100.0/24").value()}};
  NamedOrigin origin = {{.members = {{"a.example"}}}};
};

TEST_F(OriginAddressesTest, EveryAddressOfAMemberOrAWebhookMustPassTheGuard) {
  ASSERT_OK(CheckAddresses(origin.registration, {{"a.example", {{good}}}}, guard));
  EXPECT_ERROR(CheckAddresses(origin.registration, {{"a.example", {{good, own}}}}, guard),
               "a.example");
  EXPECT_ERROR(CheckAddresses({.members = {{own.ToString()}}}, {}, guard), "fleet's own");
  EXPECT_ERROR(CheckAddresses({.webhook = "https://198.51.100.1/"}, {}, guard), "webhook");
  EXPECT_ERROR(CheckAddresses({.webhook = "http://0x7f.1/"}, {}, guard), "loopback");
  EXPECT_ERROR(CheckAddresses({.webhook = "not a url"}, {}, guard), "webhook");
}

TEST_F(OriginAddressesTest, ANameKeepsItsLastUsableAddresses) {
  for (const DnsAnswer& answer : {DnsAnswer{{good, own}}, {{own}}, {.error = "timed out"}}) {
    AdoptAnswers({{"a.example", answer}}, guard, origin);
    EXPECT_EQ(origin.resolved["a.example"], std::vector{good});
    EXPECT_NE(origin.resolve_error, "");
  }
}

TEST_F(OriginAddressesTest, AGoodAnswerIsCappedAndClearsTheErrorAndFormerNames) {
  origin.resolved["former.example"] = {good};
  origin.resolve_error = "timed out";
  DnsAnswer answer;
  for (uint32_t i = 1; i < 50; ++i) answer.addresses.push_back(IpAddress::V4(0xC0000200 + i));
  AdoptAnswers({{"a.example", answer}}, guard, origin);
  EXPECT_EQ(origin.resolved.size(), 1);
  EXPECT_EQ(origin.resolved["a.example"].size(), NamedOrigin::kMaxAddressesPerName);
  EXPECT_EQ(origin.resolve_error, "");
}

TEST_F(OriginAddressesTest, AFamilyKeepsItsAddressesOnlyIfItsQueryFailed) {
  const IpAddress v6 = Ip("2001:db8::1");
  origin.resolved["a.example"] = {good, Ip("2001:db8::2")};
  AdoptAnswers({{"a.example", {.addresses = {v6}, .ipv4_failed = true}}}, guard, origin);
  EXPECT_THAT(origin.resolved["a.example"], testing::UnorderedElementsAre(good, v6));
  AdoptAnswers({{"a.example", {.addresses = {v6}}}}, guard, origin);
  EXPECT_EQ(origin.resolved["a.example"], std::vector{v6});
}

}  // namespace
}  // namespace uptier
