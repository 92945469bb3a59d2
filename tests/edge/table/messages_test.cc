#include "edge/table/messages.h"

#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

using testing::UnorderedElementsAreArray;

constexpr char kServed[] =
    "via: 'SIN' terms: 7 servers { ip: '203.0.113.7' port: 80 weight: 1 } generation: 5";

TEST(Messages, AClientCanNeitherForgeATiersHeaderNorDropTheCachesOwn) {
  const TestNode node(edge::SiteText("shop", kServed));
  const Lines forged = {{"Uptier_Hop", "x"}, {"uptier-site", "x"}, {"X-Real-IP", "192.0.2.1"}};
  const RequestPointer request = node.Begin("/a", forged);
  FirstHop(request);
  EXPECT_THAT(Forward(request, forged),
              UnorderedElementsAreArray(
                  Lines{{"X-Real-IP", "192.0.2.1"},
                        {"Via", "1.1 uptier"},
                        {"Uptier-Site", "shop.example"},
                        {"Uptier-Target", "/a"},
                        {"Uptier-Scheme", "https"},
                        {"Uptier-Client", "192.0.2.99"},
                        {"Uptier-Generation", "5"},
                        {"Uptier-Terms", "7"},
                        {"Uptier-From", "fra-1"},
                        {"Uptier-Otherwise", "@next"},
                        {"Uptier-Hop", "fill;purges=5,5,0 lookup= ip=192.0.2.1 for="}}));

  const RequestPointer naming =
      node.Begin("/a", {{"Connection", "X-Real-IP, Own"}, {"X-Real-IP", "1"}, {"Own", "1"}});
  EXPECT_TRUE(naming->no_store);
  FirstHop(naming);
  EXPECT_THAT(
      Forward(naming, {{"X-Real-IP", "192.0.2.1"}, {"Own", "1"}, {"Host", "router.uptier"}}),
      UnorderedElementsAreArray(Lines{{"X-Real-IP", "192.0.2.1"},
                                      {"Via", "1.1 uptier"},
                                      {"Host", "shop.example"},
                                      {"CDN-Loop", "uptier"}}));
}

TEST(Messages, AnEdgeIsToldOnlyWhatItUnderstands) {
  const TestNode node(edge::SiteText("shop", kServed));
  const Lines stored = {{"Uptier-Stamp", "9 123"}, {"Cache-Tag", "t"}};
  const auto added = [&](const std::string& hop, int status, uptier_provenance provenance) {
    const RequestPointer request = node.BeginFromPeer({{"Uptier-Site", "shop.example"},
                                                       {"Uptier-Terms", "7"},
                                                       {"Uptier-Otherwise", "@x"},
                                                       {"Uptier-Hop", hop}});
    const FieldList fields(stored);
    const uptier_reply reply = {status, provenance, fields.get()};
    return LinesOf(uptier_reply_to_peer(request.get(), &reply));
  };
  EXPECT_EQ(added("fill;purges=5,0,0 lookup=", 200, UPTIER_FRESH),
            (Lines{{"Uptier-Stamp", "9"}, {"Cache-Tag", "t"}}));
  EXPECT_EQ(added("fill lookup=", 304, UPTIER_STALE), (Lines{{"X-Accel-Expires", "@1"}}));
  EXPECT_EQ(added("fill lookup=", 502, UPTIER_NO_ANSWER), (Lines{{"X-Accel-Redirect", "@failed"}}));
  EXPECT_EQ(added("peer", 502, UPTIER_NO_ANSWER), Lines());
  EXPECT_EQ(added("peer", 500, UPTIER_OWN_ERROR), (Lines{{"X-Accel-Redirect", "@x"}}));
  EXPECT_EQ(added("relay lookup=", 500, UPTIER_OWN_ERROR), Lines());
}

}  // namespace
}  // namespace uptier::table
