#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/text.h"
#include "tests/service/http/running_service.h"

namespace uptier {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class CloudflareRoutesTest : public RunningServiceTest {
 protected:
  // Sends a request to zone shop's hints. `rest` is what follows their path.
  JsonReply Hints(string_view method, string_view rest, string_view body = "") {
    return service.Http(absl::StrCat(method, " /client/v4/zones/shop/origin/cloud_regions", rest),
                        body);
  }

  static std::string Mapping(string_view ip, string_view region = "us-east-1",
                             string_view vendor = "aws") {
    return absl::Substitute(R"({"origin_ip":"$0","vendor":"$1","region":"$2"})", ip, vendor,
                            region);
  }

  static std::string Array(const std::vector<std::string>& elements) {
    return absl::StrCat("[", absl::StrJoin(elements, ","), "]");
  }
};

TEST_F(CloudflareRoutesTest, AHintIsStoredInItsCanonicalSpelling) {
  const std::string stored =
      R"({"origin_ip":"2001:db8::7","vendor":"azure",)"
      R"("region":"germanywestcentral","modified_on":"2026-01-01T00:00:00Z"})";
  const JsonReply put =
      Hints("PUT", "/2001:DB8:0::7", Mapping("2001:db8::0:7", "GermanyWC", "AZURE"));
  EXPECT_EQ(put["/success"], "true");
  EXPECT_EQ(put["/result"], stored);
  EXPECT_EQ(Hints("GET", "/2001:db8::7")["/result"], stored);
  EXPECT_EQ(Hints("DELETE", "/2001:DB8:0::7")["/result"], R"({"origin_ip":"2001:db8::7"})");
  EXPECT_REFUSED(Hints("GET", "/2001:db8::7"), 404, "no hint");
}

TEST_F(CloudflareRoutesTest, AHostnameStandsWhereAnAddressDoes) {
  const std::string site = "www.shop.example";
  EXPECT_REFUSED(Hints("PUT", "/" + site, Mapping(site)), 400, "nor a hostname that is registered");
  service.Ok("PUT /v1/zones/shop/origins/" + site, R"({"members": [{"name": "192.0.2.7"}]})");
  EXPECT_REFUSED(Hints("PUT", "/" + site, Mapping("api.shop.example")), 400, "but the body has");
  EXPECT_EQ(Hints("PUT", "/WWW.Shop.example", Mapping(site))["/result/origin_ip"], site);
  EXPECT_EQ(Hints("GET", "/" + site)["/result/region"], "us-east-1");
  EXPECT_THAT(service.Tiers(site, "shop"), StartsWith("hint IAD"));
}

TEST_F(CloudflareRoutesTest, ABadRequestChangesNothing) {
  ASSERT_EQ(Hints("PUT", "/::7", Mapping("::7")).status, 200);
  const std::string before = Hints("GET", "").body;
  using Case = std::tuple<string_view, string_view, std::string, std::string>;
  for (const auto& [method, rest, body, words] : std::vector<Case>{
           {"PUT", "/::1", Mapping("::1", "us-est-1"), R"(did you mean "us-east-1")"},
           {"PUT", "/::1", Mapping("::1", "us-east-1", "asw"), "unknown vendor"},
           {"PUT", "/::1", Mapping("::2"), "but the body has"},
           {"PUT", "/::1", R"({"origin_ip": 7})", "must be an object"},
           {"PUT", "/::1", "\xff{", "invalid JSON"},
           {"PUT", "/batch", std::string(100'000, '['), "nested deeper"},
           {"PUT", "/batch", Array(std::vector(101, Mapping("::1"))), "at most 100"},
           {"PUT", "/batch", "{}", "array"},
           {"DELETE", "/batch", "", "empty"},
           {"GET", "/\xff", "", "not an IP address"},
           {"GET", "?page=0", "", "page must be"},
       }) {
    EXPECT_REFUSED(Hints(method, rest, body), 400, words);
    EXPECT_TRUE(IsUtf8(Hints(method, rest, body).body)) << words;
  }
  EXPECT_EQ(Hints("GET", "").body, before);
}

TEST_F(CloudflareRoutesTest, AZoneIsPagedAndHoldsAtMost3500Hints) {
  std::vector<std::string> ips;
  std::vector<std::string> batch;
  for (int i = 0; i < 3499; ++i) {
    batch.push_back(Mapping(ips.emplace_back(absl::StrCat("198.18.", i / 250, ".", i % 250))));
    if (batch.size() < 100 && i < 3498) continue;
    ASSERT_EQ(Hints("PUT", "/batch", Array(std::exchange(batch, {})))["/result/failed"], "[]");
  }
  const JsonReply last = Hints(
      "PUT", "/batch",
      Array({Mapping("203.0.113.1"), Mapping("203.0.113.2"), Mapping(ips[0], "eu-west-1"), "7"}));
  EXPECT_THAT(last.Each("/result/succeeded", "/origin_ip"), ElementsAre("203.0.113.1", ips[0]));
  EXPECT_THAT(last.Each("/result/failed", "/error"),
              ElementsAre(HasSubstr("limit of 3,500"), Not(IsEmpty())));
  const JsonReply full = Hints("PUT", "/203.0.113.3", Mapping("203.0.113.3"));
  EXPECT_EQ(full.status, 403);
  EXPECT_EQ(full["/errors/0/code"], "1164");

  const JsonReply page = Hints("GET", "?page=2");
  EXPECT_THAT(page.Each("/result", "/origin_ip"), ElementsAreArray(&ips[20], 20));
  EXPECT_EQ(page["/result_info"],
            R"({"page":2,"per_page":20,"count":20,"total_count":3500,"total_pages":175})");
  EXPECT_EQ(Hints("GET", "?page=176")["/result"], "[]");
  EXPECT_EQ(Hints("GET", "?per_page=101")["/result_info/count"], "100");

  const JsonReply deleted = Hints("DELETE", "/batch", R"(["203.0.113.1", "203.0.113.2"])");
  EXPECT_THAT(deleted.Each("/result/failed", "/origin_ip"), ElementsAre("203.0.113.2"));
  EXPECT_EQ(Hints("PUT", "/203.0.113.3", Mapping("203.0.113.3")).status, 200);
}

TEST_F(CloudflareRoutesTest, SupportedRegionsAreGroupedByVendor) {
  EXPECT_THAT(Hints("GET", "/supported_regions").Each("/result/vendors/aws"),
              Contains(StartsWith(R"({"name":"ap-southeast-1","upper_tier_colos":["SIN",)")));
}

TEST_F(CloudflareRoutesTest, EachSettingHasItsOwnPathAndMethods) {
  const std::string tiered = " /client/v4/zones/shop/argo/tiered_caching";
  const std::string smart = " /client/v4/zones/shop/cache/tiered_cache_smart_topology_enable";
  EXPECT_EQ(service.Ok("GET" + tiered)["/result"],
            R"({"id":"tiered_caching","value":"on","editable":true,"modified_on":null})");
  EXPECT_EQ(service.Ok("DELETE" + smart)["/result/value"], "off");
  EXPECT_THAT(service.Tiers("198.18.0.1", "shop"), StartsWith("spread"));
  service.Ok("PATCH" + tiered, R"({"value": "off"})");
  EXPECT_EQ(service.Ok("GET" + tiered)["/result/value"], "off");
  EXPECT_EQ(service.Tiers("198.18.0.1", "shop"), "direct");
  service.Ok("PATCH" + tiered, R"({"value": "on"})");
  service.Ok("POST" + smart, R"({"value": "on"})");
  EXPECT_THAT(service.Tiers("198.18.0.1", "shop"), StartsWith("range IAD"));
  EXPECT_REFUSED(service.Http("PATCH" + smart, R"({"value": true})"), 400, "the body must be");
}

}  // namespace
}  // namespace uptier
