#include "service/planning/regions_in_use.h"

#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

class RegionsInUseTest : public ProbedServiceTest {
 protected:
  void Register(const std::string& hostname, const std::string& address) {
    service.Ok("PUT /v1/zones/shop/origins/" + hostname,
               R"({"members": [{"name": ")" + address + R"("}]})");
  }
};

TEST_F(RegionsInUseTest, ARegionIsUsedByAnOriginInItOrByAPin) {
  service.dns["a.s3.eu-west-3.amazonaws.com"] = {IpAddress::V4(0xc0000207)};
  service.Start();
  EXPECT_THAT(RegionsInUse(*plan(), *plan()), testing::IsEmpty());
  service.Ok("PUT /v1/pins?region=aws:sa-east-1&primary=FRA");
  const std::shared_ptr<const Plan> pinned = plan();
  service.Ok("DELETE /v1/pins?region=aws:sa-east-1");
  Register("www.shop.example", "198.18.0.1");
  Register("img.shop.example", "a.s3.eu-west-3.amazonaws.com");
  service.Ok("PUT /client/v4/zones/shop/origin/cloud_regions/::7",
             R"({"origin_ip": "::7", "vendor": "aws", "region": "eu-west-1"})");
  Probe({"198.18.128.1", "203.0.113.1"}, "SIN", "FRA");
  Pass(absl::Minutes(15));
  EXPECT_THAT(RegionsInUse(*pinned, *plan()),
              testing::ElementsAre("aws:ap-southeast-1", "aws:eu-west-1", "aws:eu-west-3",
                                   "aws:sa-east-1", "aws:us-east-1"));
}

TEST_F(RegionsInUseTest, TheHistoryAndTheTrafficReportCountNoOtherRegion) {
  service.Start();
  Register("www.shop.example", "198.18.0.1");
  service.Ok("PUT /v1/drains/IAD");
  const JsonReply moves = service.Get("/v1/moves");
  EXPECT_THAT(moves.Each("/moves", "/region"), testing::ElementsAre("", "aws:us-east-1"));
  EXPECT_EQ(moves["/moves/0/ip"], "www.shop.example");
  EXPECT_THAT(service.Get("/v1/traffic").Each("/plan_changes", "/moves"),
              testing::ElementsAre("2"));
}

TEST_F(RegionsInUseTest, AShadowRoundReportsNoOtherRegion) {
  service.config.selection_mode = kShadow;
  service.Start();
  // Round trips that are too short for light make NRT suspect, which moves the regions near it.
  Probe({"198.18.0.1", "198.18.1.1", "198.18.2.1"}, "FRA", "SIN");
  for (const char* pop : {"FRA", "IAD", "ORD"}) probes[pop] = {{"NRT", pop, 1}};
  Pass(absl::Hours(2));
  EXPECT_EQ(QueryInt("SELECT count(DISTINCT subject) FROM events WHERE kind = 'tier.move' AND "
                     "subject LIKE '%:%'"),
            1);
}

}  // namespace
}  // namespace uptier
