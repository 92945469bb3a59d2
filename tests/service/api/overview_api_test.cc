#include "service/api/overview_api.h"

#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::SizeIs;

using OverviewApi = ExampleServiceTest;

TEST_F(OverviewApi, APreviewIsWhatSavingGivesAndChangesNothing) {
  const uint64_t version = Version();
  const JsonReply adding = service.Ok("POST /v1/zones/blog/preview?region=aws:eu-west-1",
                                      R"({"origins": ["203.0.113.10"]})");
  EXPECT_THAT(adding.Each("/origins", "/now/basis"), ElementsAre("spread"));
  EXPECT_EQ(Version(), version);
  SetHint("blog", kAnycast, "eu-west-1");
  EXPECT_EQ(Tiers(kAnycast, "blog"), absl::StrCat("hint ", adding["/origins/0/then/primary"], " ",
                                                  adding["/origins/0/then/fallback"]));
  const JsonReply removing =
      service.Ok("POST /v1/zones/blog/preview", R"({"origins": ["203.0.113.10"]})");
  EXPECT_EQ(removing["/origins/0/now/basis"], "hint");
  EXPECT_EQ(removing["/origins/0/then/basis"], "spread");
}

TEST_F(OverviewApi, APreviewIsBounded) {
  EXPECT_REFUSED(service.Http("POST /v1/zones/blog/preview",
                              R"({"origins": [)" + Repeated(R"("::7")", 1001) + "]}"),
                 400, "at most 1,000");
}

TEST_F(OverviewApi, AZoneSeesItsOwnAndNoMore) {
  const std::string token = service.NewToken("zone", "blog");
  EXPECT_EQ(service.Ok("GET /v1/caller", "", token).body, R"({"role":"zone","subject":"blog"})");
  EXPECT_THAT(service.Ok("GET /v1/zones", "", token).Each("/zones"), ElementsAre("blog"));
  EXPECT_THAT(service.Get("/v1/zones").Each("/zones"), ElementsAre("shop"));
  EXPECT_THAT(service.Ok("GET /v1/pops", "", token).Each("/pops", "/state"),
              AllOf(SizeIs(14), Each("")));
}

TEST_F(OverviewApi, TheOperatorSeesEachPopsStateAndLoad) {
  service.Ok("POST /v1/nodes?pop=FRA&ip=192.0.2.99");
  service.Ok("PUT /v1/drains/GRU");
  const auto listed = Call(api::ListPops, "{}").value();
  EXPECT_EQ(listed.pops(0).state(), "up");
  EXPECT_EQ(listed.pops(1).state(), "drained");
  EXPECT_EQ(listed.pops(2).state(), "no node");
  double load = 0;
  for (const auto& pop : listed.pops()) load += pop.load();
  EXPECT_DOUBLE_EQ(load, 10);
}

}  // namespace
}  // namespace uptier
