#include "service/api/pin_review.h"

#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PinReviewTest : public ExampleServiceTest {
 protected:
  std::string WarningOf(const std::string& pin) const {
    std::string previewed = service.Get("/v1/pins/preview?" + pin)["/warning"];
    EXPECT_EQ(service.Ok("PUT /v1/pins?" + pin)["/warning"], previewed) << pin;
    return previewed;
  }
};

TEST_F(PinReviewTest, APinToAPopThatCannotServeIsKeptWithAWarning) {
  service.Ok("PUT /v1/drains/GRU");
  EXPECT_EQ(WarningOf("ip=192.0.2.7&primary=NRT"), "");
  EXPECT_THAT(WarningOf("ip=192.0.2.7&primary=NRT&fallback=gru"),
              HasSubstr("GRU is drained, so it is not the fallback"));
  for (const std::string target : {"ip=192.0.2.7", "region=aws:eu-west-1"})
    EXPECT_THAT(WarningOf(target + "&primary=gru"), HasSubstr("drained, so it is not the primary"));
  EXPECT_THAT(service.Get("/v1/pins").Each("/pins", "/warning"),
              ElementsAre(HasSubstr("drained"), HasSubstr("drained")));

  service.Ok("DELETE /v1/drains/GRU");
  EXPECT_THAT(service.Get("/v1/pins").Each("/pins", "/warning"), ElementsAre("", ""));
  EXPECT_THAT(Tiers("192.0.2.7"), HasSubstr("pin GRU"));
}

TEST_F(PinReviewTest, APinWarnsOfAnUnknownZoneAndOfAZonesSwitch) {
  EXPECT_THAT(WarningOf("ip=192.0.2.7&zone=shpo&primary=NRT"), HasSubstr("check its name"));
  EXPECT_EQ(WarningOf("ip=192.0.2.7&zone=SHOP&primary=NRT"), "");
  service.Ok("PATCH /client/v4/zones/shop/argo/tiered_caching", R"({"value": "off"})");
  EXPECT_THAT(WarningOf("ip=192.0.2.7&zone=shop&primary=SIN"), HasSubstr("tiered caching off"));
}

TEST_F(PinReviewTest, AWiderPinIsFoundAndOutlastsAnUnpin) {
  Register("shop", kShop, "198.18.1.10");
  service.Ok("PUT /v1/pins?ip=198.18.1.10&primary=GRU");
  const JsonReply preview = service.Get("/v1/pins/preview?ip=www.shop.example");
  EXPECT_EQ(preview["/current/ip"], "198.18.1.10");
  EXPECT_EQ(preview["/current/zone"], "");
  service.Ok("PUT /v1/pins?ip=www.shop.example&primary=NRT");
  EXPECT_THAT(service.Ok("DELETE /v1/pins?ip=www.shop.example")["/warning"],
              HasSubstr("198.18.1.10 for every zone"));
  EXPECT_EQ(service.Ok("DELETE /v1/pins?ip=198.18.1.10")["/warning"], "");
}

TEST_F(PinReviewTest, ARegionsPreviewTellsWhoFollowsAndChangesNothing) {
  const uint64_t version = Version();
  const JsonReply preview = service.Get("/v1/pins/preview?region=aws:ap-southeast-1&primary=NRT");
  EXPECT_THAT(preview.Each("/following/first", "/id"), ElementsAre("shop/203.0.113.10"));
  EXPECT_EQ(preview["/following/first/0/primary"], "NRT");
  EXPECT_EQ(preview["/staying/first/0/basis"], "probe");
  EXPECT_EQ(Version(), version);
}

TEST_F(PinReviewTest, BadPreviewsAndZonesTokensAreRefused) {
  EXPECT_REFUSED(service.Http("GET /v1/pins/preview?ip=::7&primary=XXX"), 404, "XXX");
  EXPECT_REFUSED(service.Http("GET /v1/pins/preview?region=aws:us-est-1"), 400, "did you mean");
  EXPECT_REFUSED(service.Http("GET /v1/pins/preview?ip=no.example"), 400, "registered");
  const std::string token = service.NewToken("zone", "shop");
  for (const std::string path : {"/v1/pins", "/v1/pins/preview?ip=::7&zone=shop"})
    EXPECT_EQ(service.Http("GET " + path, "", token).status, 403) << path;
}

}  // namespace
}  // namespace uptier
