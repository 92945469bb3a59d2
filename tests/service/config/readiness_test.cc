#include "service/config/readiness.h"

#include "tests/service/config/config_fixture.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class ReadinessTest : public ConfigFilesTest {
 protected:
  std::vector<std::string> FailoverWarnings() {
    const auto setup = Load().value();
    Warnings found;
    CheckFailover(*setup, FleetContents::Of(*setup).value(), found);
    return found.Lines();
  }

  std::vector<std::string> IslesDependencies() {
    const auto setup = Load().value();
    return OutsideDependencies(*setup, FleetContents::Of(*setup).value(), "isle").value();
  }
};

TEST_F(ReadinessTest, WarnsOfAFleetInOneNetworkUntilItHasTwoLoneWitnesses) {
  config.files.nodes =
      service.Write("nodes.csv", "pop,address\nFRA,192.0.2.1\nIAD,192.0.2.2\nORD,192.0.2.3\n");
  for (const char* name : {"x", "y"}) {
    EXPECT_THAT(FailoverWarnings(), ElementsAre(AllOf(HasSubstr("3 PoPs"), HasSubstr("FRA"),
                                                      HasSubstr("cannot be found down"))));
    config.failover.witnesses.push_back({.name = name, .facility = name});
  }
  EXPECT_THAT(FailoverWarnings(), IsEmpty());
}

TEST_F(ReadinessTest, WarnsOfAStandbyWithNoWebhookOnlyInEnforcedMode) {
  config.files.origins = service.Write(
      "origins.csv",
      "zone,hostname,origin,standby\nshop,a.example,192.0.2.1,no\nshop,a.example,192.0.2.2,yes\n");
  EXPECT_THAT(FailoverWarnings(), IsEmpty());
  config.failover.origins = kEnforced;
  EXPECT_THAT(FailoverWarnings(), ElementsAre(HasSubstr("no webhook")));
}

TEST_F(ReadinessTest, ListsWhatAContourNeedsFromOutside) {
  service.Start();
  service.Ok("PUT /v1/zones/shop/origins/www.shop.example",
             R"({"members": [{"name": "192.0.2.7"}, {"name": "192.0.2.8", "contour": "isle"}]})");
  service.Ok("PUT /v1/zones/blog/origins/www.blog.example",
             R"({"members": [{"name": "192.0.2.9"}]})");
  service.Stop();

  config.fetch_enabled = true;
  config.feeds = {{"aws", {"https://mirror.example/aws.json"}}};
  const auto no_copy = AllOf(StartsWith("origin www.blog.example"), HasSubstr("no copy"));
  EXPECT_THAT(IslesDependencies(),
              ElementsAre(HasSubstr("not the contour's own"), StartsWith("feed aws"), no_copy));
  config.contour = {"isle", "https://main.example", service.Write("token", "secret")};
  EXPECT_THAT(IslesDependencies(),
              ElementsAre(HasSubstr("main.example"), StartsWith("feed aws"), no_copy));
  config.contour.hosts_inside = {"mirror.example"};
  EXPECT_THAT(IslesDependencies(), ElementsAre(StartsWith("service"), no_copy));
}

}  // namespace
}  // namespace uptier
