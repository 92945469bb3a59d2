#include "service/api/upstream_api.h"

#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using UpstreamApi = ExampleServiceTest;

TEST_F(UpstreamApi, AnAnswerHasTheRouteAndTheEvidence) {
  const auto answer =
      Call(api::GetUpstream, R"({"ip": "203.0.113.10", "zone": "shop", "pop": "ORD"})").value();
  EXPECT_THAT(answer.origin().route(), ElementsAre("SIN", "HKG", "origin"));
  EXPECT_THAT(answer.origin().evidence().pops(), ElementsAre("ORD", "SIN"));
  EXPECT_EQ(answer.plan_version(), Version());
}

TEST_F(UpstreamApi, ABadQueryIsRefused) {
  EXPECT_TRUE(absl::IsInvalidArgument(Call(api::GetUpstream, R"({"ip": "nonsense"})").status()));
  EXPECT_TRUE(absl::IsNotFound(Call(api::GetUpstream, R"({"ip": "::7", "pop": "XXX"})").status()));
  EXPECT_TRUE(absl::IsPermissionDenied(
      Call(api::GetUpstream, R"({"ip": "::7"})", As(Role::kWitness, "w")).status()));
}

TEST_F(UpstreamApi, APopOrAZoneAsksAboutItselfByDefault) {
  const auto as_pop =
      Call(api::GetUpstream, R"({"ip": "203.0.113.10", "zone": "shop"})", As(Role::kPop, "sin"));
  EXPECT_THAT(as_pop.value().origin().route(), ElementsAre("origin"));
  const auto as_zone = Call(api::Explain, R"({"ip": "203.0.113.10"})", As(Role::kZone, "blog"));
  EXPECT_EQ(as_zone.value().origin().zone(), "blog");
  EXPECT_EQ(as_zone.value().origin().basis(), "spread");
}

TEST_F(UpstreamApi, ABadQueryInABatchFailsAlone) {
  const auto batch = [&](const std::string& queries, const Caller& caller = AsOperator()) {
    return Call(api::BatchGetUpstream, R"({"requests": [)" + queries + "]}", caller);
  };
  std::vector<std::string> queries = {"{}"};
  const auto snapshot = Watch("{}");
  for (const v1::Origin& origin : snapshot.at(0).origins()) {
    if (origin.ip().empty()) continue;
    queries.push_back(absl::Substitute(R"({"ip": "$0", "zone": "$1", "pop": "SYD"})", origin.ip(),
                                       origin.zone()));
  }
  ASSERT_GT(queries.size(), 10U);
  const auto results = batch(absl::StrJoin(queries, ",")).value().results();
  EXPECT_THAT(results.at(0).error(), HasSubstr("ip is required"));
  for (int i = 1; i < std::ssize(queries); ++i) {
    EXPECT_EQ(results.at(i).origin().DebugString(),
              Call(api::GetUpstream, queries[i]).value().origin().DebugString());
  }
  EXPECT_ERROR(batch(Repeated("{}", 1001)), "at most 1000");
  EXPECT_TRUE(absl::IsPermissionDenied(
      batch(R"({"ip": "::7", "zone": "shop"})", As(Role::kZone, "blog")).status()));
}

TEST_F(UpstreamApi, AZoneIsToldNothingOfOtherZonesOrForTheOperator) {
  const std::string for_zone = Explanation(kAnycast, "blog", service.NewToken("zone", "blog"));
  const std::string for_operator = Explanation(kAnycast, "blog");
  EXPECT_THAT(for_zone, HasSubstr("Give it a region hint"));
  for (const char* words : {"coordinates", "--zone", "has a hint in"}) {
    EXPECT_THAT(for_operator, HasSubstr(words));
    EXPECT_THAT(for_zone, Not(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace uptier
