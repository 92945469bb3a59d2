#include "service/api/origin_api.h"

#include "service/api/fleet_api.h"
#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::Contains;
using testing::ElementsAre;

class OriginApi : public ExampleServiceTest {
 protected:
  // Returns the one site that agents are given.
  v1::Site Site() {
    return Watch(R"({"pop": "FRA", "sites": true, "skip_addresses": true})").at(0).sites().at(0);
  }
};

TEST_F(OriginApi, ACustomerRegistersReadsAndDeletesAnOrigin) {
  const std::string token = service.NewToken("zone", "shop");
  const JsonReply set = Register("shop", "WWW.Shop.Example.", "192.0.2.7", token);
  EXPECT_EQ(set["/result/registration/hostname"], kShop);
  EXPECT_EQ(set["/result/registration/sni"], kShop);
  EXPECT_EQ(set["/result/registration/members"],
            R"([{"name":"192.0.2.7","port":443,"weight":1,"standby":false,"contour":""}])");
  EXPECT_EQ(Tiers(kShop), "probe LHR FRA");
  EXPECT_THAT(service.Get("/v1/zones/shop/origins").Each("/origins", "/origin/hostname"),
              Contains(kShop));
  EXPECT_THAT(service.Get("/v1/zones/shop/origins/www.shop.example").Each("/result/addresses"),
              ElementsAre("192.0.2.7"));

  service.Ok("DELETE /v1/zones/shop/origins/www.shop.example", "", token);
  EXPECT_EQ(service.Http("GET /v1/zones/shop/origins/www.shop.example").status, 404);
  EXPECT_EQ(service.Http("GET /v1/upstream?ip=www.shop.example").status, 400);
  EXPECT_EQ(service.Get("/v1/audit")["/entries/0/action"], "origin.delete");
}

TEST_F(OriginApi, AHostnameBelongsToOneZone) {
  ASSERT_EQ(Register("shop", kShop, "192.0.2.7").status, 200);
  const std::string blog = service.NewToken("zone", "blog");
  EXPECT_REFUSED(Register("blog", kShop, "192.0.2.8", blog), 409, "belongs to another zone");
  EXPECT_REFUSED(Register("blog", kShop, "192.0.2.8"), 409, "belongs to zone shop");
  for (const auto& [request, status] : {
           std::pair("GET /v1/zones/shop/origins/www.shop.example", 403),
           {"DELETE /v1/zones/shop/origins/www.shop.example", 403},
           {"GET /v1/zones/blog/origins/www.shop.example", 404},
           {"DELETE /v1/zones/blog/origins/www.shop.example", 404},
           {"GET /v1/explain?ip=www.shop.example", 400},
           {"GET /v1/registrations?zone=shop", 403},
       }) {
    EXPECT_EQ(service.Http(request, "", blog).status, status) << request;
  }
  EXPECT_EQ(
      service.Http("POST /v1/zones/blog/purge", R"({"urls": ["www.shop.example"]})", blog).status,
      404);
  const std::string batch = R"({"origins": [
      {"zone": "shop", "hostname": "new.example", "members": [{"name": "192.0.2.8"}]}]})";
  EXPECT_EQ(service.Ok("POST /v1/registrations", batch, blog)["/succeeded"], "0");
  EXPECT_EQ(service.Ok("GET /v1/registrations", "", blog)["/results"], "[]");
}

TEST_F(OriginApi, TheQuotaAndTheBarOnAddingSpareAnExistingHostname) {
  Configure("limits.origins_per_zone = 1\norigins.zones_may_add = false");
  const std::string token = service.NewToken("zone", "shop");
  EXPECT_REFUSED(Register("shop", kShop, "192.0.2.7", token), 403, "only the operator");
  EXPECT_EQ(Register("shop", kShop, "192.0.2.7").status, 200);
  EXPECT_EQ(Register("shop", kShop, "192.0.2.8", token).status, 200);
  EXPECT_REFUSED(Register("shop", "b.example", "192.0.2.7"), 403, "quota of 1");
}

TEST_F(OriginApi, AddressesThatAreNotTheCustomersAreRefused) {
  Configure(R"(origins = {allow = ["10.9.0.0/16"], fleet_ranges = ["192.0.2.128/25"]})");
  service.dns["mixed.example"] = {Ip("10.0.0.1"), Ip("192.0.2.7")};
  service.Ok("POST /v1/nodes?pop=FRA&ip=198.51.100.1");
  for (const auto& [member, words] : {
           std::pair("10.0.0.1", "private"),
           {"::ffff:127.0.0.1", "loopback"},
           {"fe80::1", "link-local"},
           {"198.51.100.1", "fleet's own"},
           {"192.0.2.200", "fleet's own"},
           {"mixed.example", "10.0.0.1 is a private"},
           {"nowhere.example", "does not resolve"},
       }) {
    EXPECT_REFUSED(Register("shop", kShop, member), 400, words);
  }
  EXPECT_EQ(Register("shop", kShop, "10.9.0.1").status, 200);
  // Nothing connects to a hint's address, so it may be private.
  SetHint("shop", "10.0.0.1", "us-east-1");
}

TEST_F(OriginApi, ABadOriginOfABatchFailsAlone) {
  const JsonReply reply = service.Ok("POST /v1/registrations", R"({"origins": [
      {"zone": "shop", "hostname": "a.example", "members": [{"name": "10.0.0.1"}]},
      {"zone": "shop", "hostname": "b.example", "members": [{"name": "192.0.2.7"}]}]})");
  EXPECT_THAT(reply.Each("/failed", "/hostname"), ElementsAre("a.example"));
  EXPECT_THAT(service.Get("/v1/registrations").Each("/results", "/origin/hostname"),
              ElementsAre("b.example"));
  const std::string too_many = Repeated("{}", api::kMaxOriginsPerBatch + 1);
  EXPECT_REFUSED(service.Http("POST /v1/registrations", R"({"origins": [)" + too_many + "]}"), 400,
                 "at most");
}

TEST_F(OriginApi, APurgeGivesANewGenerationToAPathOrAHostname) {
  EXPECT_REFUSED(service.Http("POST /v1/zones/shop/purge", R"({"everything": true})"), 404,
                 "no named origin");
  ASSERT_EQ(Register("shop", kShop, "192.0.2.7").status, 200);
  for (const auto& [body, words] : {
           std::pair(R"({"urls": ["www.shop.example/ok", "www.shop.example/a b"]})", "%20"),
           {R"({"urls": ["www.shop.example/*"]})", "no patterns"},
           {R"({"urls": ["www.shop.example/a"], "everything": true})", "needs either"},
           {"{}", "needs either"},
       }) {
    EXPECT_REFUSED(service.Http("POST /v1/zones/shop/purge", body), 400, words);
  }
  service.Ok("POST /v1/zones/shop/purge", R"({"urls": ["https://www.shop.example/a?b=1#c"]})");
  EXPECT_EQ(Site().generation(), 0U);
  ASSERT_EQ(Site().purged_urls_size(), 1);
  EXPECT_EQ(Site().purged_urls(0).path(), "/a");
  service.Ok("POST /v1/zones/shop/purge", R"({"everything": true})");
  EXPECT_GT(Site().generation(), 0U);
  EXPECT_EQ(Site().purged_urls_size(), 0);
}

TEST_F(OriginApi, ProgressCountsNodesAndNamesThemOnlyToTheOperator) {
  service.Ok("POST /v1/nodes?pop=FRA&ip=198.51.100.1&node=done");
  service.Ok("POST /v1/nodes?pop=LHR&ip=198.51.100.2&node=behind");
  for (const auto& [node, version] : {std::pair("done", Version()), {"behind", Version() - 1}}) {
    ASSERT_OK(Call(api::ReportNode,
                   absl::Substitute(R"({"node": "$0", "applied_version": $1, "state_id": "$2"})",
                                    node, version, Watch("{}").at(0).state_id())));
  }
  const std::string request = absl::StrCat("GET /v1/zones/shop/progress?plan_version=", Version());
  EXPECT_THAT(service.Ok(request).Each("/waiting_for"), ElementsAre("behind"));
  EXPECT_EQ(service.Ok(request, "", service.NewToken("zone", "shop")).body,
            R"({"nodes":2,"applied":1,"waiting_for":[]})");
}

}  // namespace
}  // namespace uptier
