#include "service/app/service.h"

#include <thread>

#include "service/backup/backup.h"
#include "service/backup/restore.h"
#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

using testing::HasSubstr;

using ServiceTest = ProbedServiceTest;

// Above all for ThreadSanitizer.
TEST_F(ServiceTest, RoundsEditsProbesAndReadersRunAtOnce) {
  constexpr int kTurns = 20;
  service.Start();
  const api::AgentParts& agents = service.parts();
  const api::QueryParts& queries = service.parts();
  const uint64_t first = plan()->version();
  {
    const auto repeat = [](auto work) {
      return std::jthread([work] {
        for (int turn = 0; turn < kTurns; ++turn) work(turn);
      });
    };
    const std::jthread threads[] = {
        repeat([&](int) { EXPECT_TRUE(service.service().planner().EndRound().ok()); }),
        repeat(
            [&](int turn) { service.Ok(turn % 2 == 0 ? "PUT /v1/freeze" : "DELETE /v1/freeze"); }),
        repeat([&](int) {
          sample_buffer().Add(std::vector<RawSample>{{"FRA", "192.0.2.1", 1}}, clock.Now());
        }),
        repeat([&](int) { EXPECT_TRUE(agents.health_controller.Evaluate().ok()); }),
        repeat([&](int) {
          const uint64_t seen = plan()->version();
          EXPECT_GE(queries.plan_feed.Since(seen).plan->version(), seen);
          EXPECT_FALSE(service.Tiers("192.0.2.1").empty());
        })};
  }
  EXPECT_GE(plan()->version(), first + kTurns);
  EXPECT_EQ(QueryInt("SELECT max(version) FROM versions"), plan()->version());
}

TEST_F(ServiceTest, TwoServicesCannotShareAStateFolder) {
  service.Start();
  EXPECT_EQ(Service::Open(service.service().setup(), clock, /*seed=*/1).status().code(),
            absl::StatusCode::kAlreadyExists);
}

TEST_F(ServiceTest, ARefusedReloadKeepsTheOldSetupAndSaysWhy) {
  service.Start();
  const Config good = service.config;
  const auto setup = service.service().setup();
  service.config.state += "2";
  EXPECT_ERROR(service.Reload(), "restart");
  service.config = good;
  service.config.files.pops = service.Write("bad.csv", "pop\n");
  EXPECT_ERROR(service.Reload(), "bad.csv");
  EXPECT_THAT(service.service().reload_error(), HasSubstr("bad.csv"));
  EXPECT_EQ(service.service().setup(), setup);

  service.config = good;
  ASSERT_OK(service.Reload());
  EXPECT_EQ(service.service().reload_error(), "");
}

TEST_F(ServiceTest, AReloadDoesNotPostponeTheRoundButARestartDoes) {
  service.Start();
  const auto rounds = [&] {
    return QueryInt("SELECT count(*) FROM versions WHERE cause LIKE 'round%'");
  };
  Pass(absl::Minutes(10));
  ASSERT_OK(service.Reload());
  Pass(absl::Minutes(5));
  EXPECT_EQ(rounds(), 1);
  Pass(absl::Minutes(10));
  service.Start();
  Pass(absl::Minutes(10));
  EXPECT_EQ(rounds(), 1);
  Pass(absl::Minutes(5));
  EXPECT_EQ(rounds(), 2);
}

TEST_F(ServiceTest, ARestoreKeepsALaterFailover) {
  service.Start();
  const std::string site = "/v1/zones/shop/origins/www.shop.example";
  const string_view servers =
      R"({"members": [{"name": "192.0.2.7"}, {"name": "192.0.2.8", "standby": true}]})";
  service.Ok("PUT " + site, servers);
  const StateFolder state = {service.config.state};
  const std::string backup = service.Write("backup", "");
  ASSERT_OK(WriteBackup(state, backup, clock.Now(), [](const Path&) { return absl::OkStatus(); }));
  service.Ok("POST " + site + "/switch?to=standby");
  service.Ok("PUT /v1/zones/shop/origins/later.shop.example", servers);

  if (service.config.database.empty()) {
    ASSERT_OK(MakeFolder(state.staged_restore(), Access::kOwner));
    ASSERT_OK(UnpackBackup(backup, {state.staged_restore()}));
    ASSERT_OK(service.service().AdoptStagedRestore());
  } else {
    ASSERT_OK(Restore(backup, state, service.config.database, /*replace=*/true, clock));
    Pass(absl::Minutes(5));
  }
  EXPECT_EQ(service.Http("GET /v1/zones/shop/origins/later.shop.example").status, 404);
  EXPECT_EQ(service.Get(site)["/result/on_standby"], "true");
}

}  // namespace
}  // namespace uptier
