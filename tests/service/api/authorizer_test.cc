#include "service/api/authorizer.h"

#include <map>

#include "service/api/admin_api.h"
#include "service/app/service.h"
#include "tests/service/api/example_service.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

class AuthorizerTest : public ExampleServiceTest {
 protected:
  absl::StatusOr<Caller> Identify(const Credentials& credentials) {
    return service.service().authorizer().Identify(credentials);
  }

  // Returns how many of 300 simultaneous requests get each HTTP status.
  std::map<int, int> Burst(string_view token) {
    std::map<int, int> counts;
    for (int i = 0; i < 300; ++i) ++counts[service.Http("GET /v1/caller", "", token).status];
    return counts;
  }
};

TEST_F(AuthorizerTest, ATokenGivesItsRoleAndSubject) {
  EXPECT_EQ(Identify({absl::StrCat("bearer  ", kAdminToken)}).value().role, Role::kOperator);
  const Caller zone = Identify({"Bearer " + service.NewToken("zone", "blog")}).value();
  EXPECT_EQ(zone.role, Role::kZone);
  EXPECT_EQ(zone.subject, "blog");
  for (const char* header : {"", "Bearer ", "Bearer wrong", kAdminToken})
    EXPECT_TRUE(absl::IsUnauthenticated(Identify({header}).status())) << header;
}

TEST_F(AuthorizerTest, APopMustBeInTheInventory) {
  const std::string token = service.NewToken("pop", "SYD");
  EXPECT_EQ(Identify({.certificate_name = "SYD"}).value().role, Role::kPop);
  service.config.files.pops = service.Write("others.csv", kTestFleet);
  service.config.files.probes.clear();
  ASSERT_OK(service.Reload());
  EXPECT_ERROR(Identify({.certificate_name = "SYD"}), "not in the inventory");
  EXPECT_ERROR(Identify({"Bearer " + token}), "not in the inventory");
}

TEST_F(AuthorizerTest, RoutesAreOpenOnLoopbackOnlyUntilThereIsAToken) {
  const auto anonymous = [&](string_view request) { return service.Http(request, "", "").status; };
  Authorizer& authorizer = service.service().authorizer();
  authorizer.set_local_only(true);
  EXPECT_EQ(anonymous("GET /v1/upstream?ip=::7"), 401);
  service.config.admin_token_sha256.clear();
  ASSERT_OK(service.Reload());
  EXPECT_EQ(anonymous("GET /v1/upstream?ip=::7"), 200);
  for (const char* request : {"GET /v1/status", "POST /v1/probes", "GET /v1/caller"})
    EXPECT_EQ(anonymous(request), 401) << request;

  authorizer.set_local_only(false);
  EXPECT_EQ(anonymous("GET /v1/upstream?ip=::7"), 401);
  authorizer.set_local_only(true);
  ASSERT_OK(Call(api::CreateToken, R"({"role": "zone", "subject": "blog"})"));
  EXPECT_EQ(anonymous("GET /v1/upstream?ip=::7"), 401);
}

TEST_F(AuthorizerTest, TheRateLimitIsForEachZoneAndSparesTheOperator) {
  Configure("limits.zone_requests_per_second = 1");
  EXPECT_THAT(Burst(service.NewToken("zone", "blog")), ElementsAre(Pair(200, 5), Pair(429, 295)));
  EXPECT_THAT(Burst(service.NewToken("zone", "BLOG")), ElementsAre(Pair(429, 300)));
  EXPECT_THAT(Burst(service.NewToken("zone", "shop")), Contains(Pair(200, 5)));
  EXPECT_THAT(Burst(service.NewToken("pop", "SYD")), ElementsAre(Pair(200, 300)));
  EXPECT_THAT(Burst(kAdminToken), ElementsAre(Pair(200, 300)));
}

TEST_F(AuthorizerTest, FailedLoginsAreLimitedWithoutLockingOutAGoodToken) {
  EXPECT_THAT(Burst("wrong"), ElementsAre(Pair(401, 250), Pair(429, 50)));
  EXPECT_EQ(service.Http("GET /v1/caller").status, 200);
}

TEST_F(AuthorizerTest, AZoneMayHaveOnlyItsShareOfCallsUnderWay) {
  service.config.listen.max_connections = 20;
  ASSERT_OK(service.Reload());
  const std::string token = service.NewToken("zone", "blog");
  const std::string other = service.NewToken("zone", "news");
  int under_way = 0;
  const std::function<absl::Status(const Caller&)> call_again = [&](const Caller&) {
    ++under_way;
    EXPECT_EQ(service.Http("GET /v1/caller", "", other).status, 200);
    return service.service().authorizer().Run(
        "http", {"Bearer " + token}, [] { return std::string(); }, call_again);
  };
  EXPECT_ERROR(call_again({}), "5 at once");
  EXPECT_EQ(under_way, 6);
  EXPECT_EQ(service.Http("GET /v1/caller", "", token).status, 200);
}

}  // namespace
}  // namespace uptier
