#include "report/plan_json.h"

#include <string>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string OriginJson(string_view round_trips, string_view edge = "") {
  const Plan plan = Scenario().Probe("192.0.2.1", round_trips).Build();
  JsonWriter json;
  json.Object([&] {
    WriteOriginFields(plan.Decide({Ip("192.0.2.1")}), plan, plan.pops().Find(edge), json);
  });
  return std::string(json.text());
}

TEST(PlanJson, AnOriginHasARouteOnlyForAnEdge) {
  EXPECT_THAT(OriginJson(kNearIad), AllOf(HasSubstr(R"("primary":"IAD","fallback":"ORD")"),
                                          Not(HasSubstr("route")), Not(HasSubstr("evidence"))));
  EXPECT_THAT(OriginJson(kNearIad, "ORD"), HasSubstr(R"("route":["IAD","origin"])"));
}

TEST(PlanJson, AnAnycastOriginHasItsProof) {
  EXPECT_THAT(OriginJson(kFromEverywhere),
              AllOf(HasSubstr(R"("sites":3)"), HasSubstr(R"("evidence":{"pops":["ORD","SIN"])"),
                    HasSubstr(R"("site_locations":[{"pop":"ORD")")));
}

TEST(PlanJson, ARegionHasItsVote) {
  Scenario scenario;
  for (const char* ip : {"198.18.0.1", "198.18.1.1", "198.18.2.1"}) scenario.Probe(ip, kNearIad);
  const Plan plan = scenario.Build();
  JsonWriter json;
  json.Object(
      [&] { WriteRegionFields(plan.catalogue().Find("aws:us-east-1"), plan, kNoPop, json); });
  EXPECT_THAT(std::string(json.text()), AllOf(HasSubstr(R"("basis":"vote")"),
                                              HasSubstr(R"("ballots":3,"tallies":[{"pop":"IAD")")));
}

}  // namespace
}  // namespace uptier
