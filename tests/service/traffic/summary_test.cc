#include "tests/service/traffic/reporting_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;

TEST_F(TrafficTest, AZoneSeesOnlyItsOwnEvenAfterAHostnameChangesHands) {
  const std::string blog = service.NewToken("zone", "Blog");
  Report("fra-1", {Hits(kShop, 100), Hits(kBlog, 1)});
  EXPECT_EQ(Traffic("", blog)["/requests"], "1");
  EXPECT_REFUSED(service.Http("GET /v1/traffic?zone=shop", "", blog), 403, "zone shop");
  EXPECT_REFUSED(service.Http("GET /v1/traffic?hostname=www.shop.example", "", blog), 404,
                 "not registered in zone blog");
  EXPECT_EQ(service.Http("GET /v1/traffic", "", service.NewToken("pop", "FRA")).status, 403);

  service.Ok("DELETE /v1/zones/shop/origins/www.shop.example");
  Register("blog", kShop);
  Report("fra-1", {Hits(kShop, 1000)}, /*age_seconds=*/1);
  Report("fra-1", {Hits(kShop, 10)});
  EXPECT_EQ(Traffic("", blog)["/requests"], "11");
  EXPECT_EQ(Traffic("hostname=www.shop.example")["/requests"], "10");
  EXPECT_EQ(Traffic("zone=shop&hostname=www.shop.example")["/requests"], "100");
  EXPECT_EQ(Traffic()["/requests"], "1111");
}

TEST_F(TrafficTest, TheSeriesAndTheCoverageTellNoReportsFromNoTraffic) {
  EXPECT_EQ(Traffic()["/total/hit_ratio"], "<absent>");
  Report("sin-1", {Hits(kShop, 4)});
  service.Pass(absl::Minutes(2));
  Report("fra-1", {});
  const JsonReply traffic = Traffic("since=2m&zone=shop");
  EXPECT_THAT(traffic.Each("/series", "/figures/requests"), ElementsAre("4", "<absent>", "0"));
  EXPECT_EQ(traffic["/coverage"],
            R"({"nodes_enrolled":3,"nodes_reported":2,"nodes_reporting":1,"steps_not_kept":0})");
  EXPECT_EQ(traffic["/cutover"], "<absent>");
  EXPECT_EQ(Traffic("pop=IAD")["/coverage/nodes_enrolled"], "1");
}

TEST_F(TrafficTest, ABadQuestionNamesItsFault) {
  EXPECT_REFUSED(service.Http("GET /v1/traffic?since=yesterday"), 400, "since");
  EXPECT_REFUSED(service.Http("GET /v1/traffic?since=2099-01-01T00:00:00Z"), 400, "future");
  EXPECT_THAT(service.Http("GET /v1/traffic?pop=XXX").error(), testing::HasSubstr("XXX"));
  EXPECT_REFUSED(service.Http("GET /v1/traffic?hostname=no.example"), 404, "not registered");
  EXPECT_EQ(Traffic("since=0")["/step_seconds"], "86400");
}

TEST_F(TrafficTest, ACutoverIsComparedBothWaysAndItsMovesAreMarked) {
  const auto report = [&](uint64_t shop_fetches) {
    Report("fra-1",
           {Hits(kShop, 10), Counted(kShop, "fetch", "answered", shop_fetches), Hits(kBlog, 1)});
    service.Pass(absl::Minutes(1));
  };
  service.Ok("PUT /v1/cutover/parents", R"({"rules": [{"parent": "IAD"}]})");
  report(5);
  service.Ok("POST /v1/cutover", R"({"enabled": true, "zones": ["shop"]})");
  service.Pass(absl::Minutes(1));
  report(1);
  for (int i = 0; i < 10; ++i) service.Pass(absl::Seconds(1));

  const JsonReply traffic = Traffic("zone=shop");
  EXPECT_EQ(traffic["/cutover/before/origin_offload"], "0.5");
  EXPECT_EQ(traffic["/cutover/after/origin_offload"], "0.9");
  EXPECT_EQ(Traffic()["/cutover/enabled/requests"], "10");
  EXPECT_EQ(Traffic()["/cutover/rest/requests"], "12");
  EXPECT_THAT(traffic.Each("/plan_changes", "/cause"),
              testing::Contains(testing::HasSubstr("cutover.enable")));

  const JsonReply of_blog = Traffic("", service.NewToken("zone", "blog"));
  EXPECT_EQ(of_blog["/cutover/changed"], "<absent>");
  EXPECT_THAT(of_blog.body, testing::Not(testing::HasSubstr("shop")));
  EXPECT_THAT(of_blog.Each("/plan_changes", "/cause"), testing::Contains("a change in the fleet"));
}

TEST_F(TrafficTest, TheCutoverPreviewHasEachOriginsMisses) {
  Report("fra-1", {Counted(kShop, "client", "miss", 30), Hits(kShop, 500)});
  Report("sin-1", {Counted(kShop, "client", "peer_hit", 12, R"(, "pop": "iad")")});
  Traffic();
  EXPECT_THAT(service.Get("/v1/cutover/preview").Each("/origins", "/misses"),
              testing::UnorderedElementsAre("42", "0"));
}

}  // namespace
}  // namespace uptier
