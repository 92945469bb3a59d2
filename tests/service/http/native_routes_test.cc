#include "tests/service/http/running_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

using NativeRoutesTest = RunningServiceTest;

TEST_F(NativeRoutesTest, NothingMayContradictThePathOrTheZone) {
  EXPECT_REFUSED(
      service.Http("POST /v1/zones/shop/purge", R"({"zone": "blog", "everything": true})"), 400,
      "blog");
  EXPECT_REFUSED(service.Http("PUT /v1/drains/FRA?pop=ORD"), 400, "ORD");
  EXPECT_REFUSED(service.Http("PUT /v1/pins?zone=shop", R"({"zone": "blog"})"), 400, "blog");
  EXPECT_REFUSED(
      service.Http("PUT /client/v4/zones/shop/origin/cloud_regions/batch", R"([{"zone": "blog"}])"),
      400, "blog");
  service.Ok("PUT /v1/drains/FRA", R"({"pop": "fra"})");
  EXPECT_THAT(service.Get("/v1/status").Each("/drained"), ElementsAre("FRA"));
}

TEST_F(NativeRoutesTest, TheQueryOverridesTheBody) {
  service.Ok("PUT /v1/pins?primary=ORD&ip=", R"({"ip": "192.0.2.7", "primary": "SIN"})");
  EXPECT_THAT(service.Tiers("192.0.2.7"), StartsWith("pin ORD"));
}

TEST_F(NativeRoutesTest, ARefusalSaysWhetherTheBodyOrTheUrlIsAtFault) {
  EXPECT_REFUSED(service.Http("PUT /v1/pins", "{"), 400, "the body");
  EXPECT_REFUSED(service.Http("PUT /v1/pins", R"({"primry": "SIN"})"), 400, "primry");
  EXPECT_REFUSED(service.Http("GET /v1/versions?limit=many"), 400, "the URL");
  EXPECT_REFUSED(service.Http("GET /v1/upstream?ip=non_sense!"), 400, "non_sense!");
}

TEST_F(NativeRoutesTest, UpstreamAnswersWithAFlatOriginAndTheCallersRoute) {
  const JsonReply reply =
      service.Ok("GET /v1/upstream?ip=198.18.128.1", "", service.NewToken("pop", "ord"));
  EXPECT_EQ(reply["/region"], "aws:ap-southeast-1");
  EXPECT_THAT(reply.Each("/route"), ElementsAre("SIN", reply["/fallback"], "origin"));
  EXPECT_EQ(reply["/plan_version"], service.Get("/v1/status")["/plan_version"]);
}

}  // namespace
}  // namespace uptier
