#include "service/replication/replica.h"

#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/scripted_server.h"
#include "tests/support/service/test_service.h"

namespace uptier {
namespace {

// Two replicas on one database. The first to start leads.
class ReplicaTest : public testing::Test {
 protected:
  void SetUp() override {
    if (leader.config.database.empty()) GTEST_SKIP() << "replicas need PostgreSQL";
    follower.config.database = leader.config.database;
    leader.Start();
    follower.Start();
  }

  // Lets each replica's jobs send and receive.
  void Exchange() {
    for (TestService* replica : {&follower, &leader, &follower}) replica->Pass(absl::Seconds(1));
  }

  SimulatedClock clock;
  TestService leader{clock};
  TestService follower{clock};
};

TEST_F(ReplicaTest, ATokenThatHasWorkedOnceNeedsNoDatabase) {
  const std::string token = leader.NewToken("zone", "shop");
  follower.Ok("GET /v1/upstream?ip=198.18.0.1", "", token);

  // No job has run since the token was made, so neither replica has had its regular refresh.
  ASSERT_OK(
      leader.service().store().Write([](Database& db) { return db.Run("DROP TABLE tokens", {}); }));
  leader.Ok("GET /v1/upstream?ip=198.18.0.1", "", token);
  follower.Ok("GET /v1/upstream?ip=198.18.0.1", "", token);
}

TEST_F(ReplicaTest, ARevokedTokenStopsWorkingAtTheNextRefresh) {
  const JsonReply token = leader.Ok("POST /v1/tokens?role=zone&subject=shop");
  follower.Ok("GET /v1/upstream?ip=198.18.0.1", "", token["/secret"]);
  leader.Ok("DELETE /v1/tokens/" + token["/id"]);
  Exchange();
  EXPECT_EQ(follower.Http("GET /v1/upstream?ip=198.18.0.1", "", token["/secret"]).status, 401);
}

TEST_F(ReplicaTest, OneLeadsAndTheOtherTakesOverWhenItResigns) {
  const int64_t first_token = leader.service().replica().elected();
  EXPECT_EQ(follower.service().replica().state().leader, leader.service().replica().name());
  EXPECT_EQ(follower.Http("POST /v1/replan").status, 503);
  leader.Stop();
  follower.Pass(absl::Minutes(1));
  EXPECT_GT(follower.service().replica().elected(), first_token);
  follower.Ok("POST /v1/replan");
}

TEST_F(ReplicaTest, ADeposedLeaderWritesNothingAndThenFollows) {
  ASSERT_OK(leader.service().store().Write(RevokeLease));
  follower.Pass(absl::Minutes(1));
  EXPECT_EQ(leader.service().planner().EndRound().code(), absl::StatusCode::kUnavailable);
  EXPECT_NE(leader.Get("/v1/status")["/round_error"], "");
  leader.RunDueJobs();
  EXPECT_EQ(leader.service().replica().elected(), 0);
  EXPECT_EQ(leader.service().replica().state().leader, follower.service().replica().name());
  EXPECT_THAT(leader.Get("/metrics").body, testing::HasSubstr("\nuptier_round_failing 0\n"));

  follower.Stop();
  leader.Pass(absl::Minutes(1));
  EXPECT_TRUE(leader.service().replica().leads());
  EXPECT_EQ(leader.Get("/v1/status")["/round_error"], "");
}

TEST_F(ReplicaTest, ALeaderWhoseLeaseMayHaveEndedNeitherLeadsNorIsReady) {
  clock.Advance(leader.config.lease + absl::Seconds(1));
  EXPECT_THAT(leader.Get("/metrics").body, testing::HasSubstr("\nuptier_leader 0\n"));
  EXPECT_EQ(leader.Get("/v1/status")["/leader"], "");
  EXPECT_EQ(leader.Http("GET /readyz").status, 503);
  leader.RunDueJobs();
  EXPECT_THAT(leader.Get("/metrics").body, testing::HasSubstr("\nuptier_leader 1\n"));
  leader.Ok("GET /readyz");
}

TEST_F(ReplicaTest, AFollowerGivesTheAddressOfTheCurrentLeaderOnly) {
  leader.service().replica().SetAddress({"a.example", 7400}, {"0.0.0.0", 7401});
  Exchange();
  const JsonReply reply = follower.Http("POST /v1/replan");
  EXPECT_REFUSED(reply, 503, "at a.example:7400 (gRPC) and ");
  EXPECT_THAT(reply.error(), testing::Not(testing::HasSubstr("0.0.0.0")));
  EXPECT_EQ(follower.Get("/v1/status")["/database_error"], "");

  leader.Stop();
  follower.Pass(absl::Minutes(1));
  EXPECT_EQ(follower.Get("/v1/status")["/leader_address"], "");
}

TEST_F(ReplicaTest, AFailedTakeOverIsForgottenOnceAnotherLeads) {
  const auto run = [&](const char* sql) {
    ASSERT_OK(follower.service().store().Write([&](Database& db) { return db.Run(sql, {}); }));
  };
  leader.Stop();
  run("ALTER TABLE feed_files RENAME TO hidden");
  follower.Pass(absl::Minutes(1));
  EXPECT_NE(follower.Get("/v1/status")["/reload_error"], "");
  run("ALTER TABLE hidden RENAME TO feed_files");
  leader.Start();
  follower.Pass(absl::Minutes(1));
  EXPECT_EQ(follower.Get("/v1/status")["/reload_error"], "");
}

TEST_F(ReplicaTest, EditsAtBothReplicasMakeOnePlan) {
  follower.Ok("PUT /v1/pins?ip=192.0.2.1&primary=SIN&fallback=FRA");
  leader.Ok("PUT /v1/pins?ip=192.0.2.2&primary=FRA&fallback=SIN");
  Exchange();
  for (const TestService* replica : {&leader, &follower}) {
    EXPECT_EQ(replica->Tiers("192.0.2.1"), "pin SIN FRA");
    EXPECT_EQ(replica->Tiers("192.0.2.2"), "pin FRA SIN");
  }
  EXPECT_EQ(follower.service().plan()->version(), leader.service().plan()->version());
}

TEST_F(ReplicaTest, SamplesAtAFollowerCountInTheLeadersRound) {
  follower.Ok("POST /v1/probes", R"({"samples": [
      {"pop": "ORD", "target": "192.0.2.1", "rtt_ms": 1},
      {"pop": "FRA", "target": "192.0.2.1", "rtt_ms": 250}]})");
  Exchange();
  leader.Ok("POST /v1/replan");
  Exchange();
  EXPECT_EQ(follower.Tiers("192.0.2.1"), "probe ORD FRA");
}

TEST_F(ReplicaTest, CheckResultsAtAFollowerReachTheLeader) {
  follower.Ok("POST /v1/nodes?node=fra&pop=FRA&ip=198.51.100.1");
  Exchange();
  EXPECT_EQ(leader.Get("/v1/health")["/witnesses/0/state"], "silent");
  follower.Ok("POST /v1/testimony?node=fra&stamp=" + follower.Get("/v1/duty?node=fra")["/stamp"]);
  Exchange();
  EXPECT_EQ(leader.Get("/v1/health")["/witnesses/0/state"], "active");
}

TEST_F(ReplicaTest, AFollowerGetsTheLeadersCopyOfAFeed) {
  ScriptedServer vendor;
  vendor.Send({Reply(200, kTestRanges)});
  for (TestService* replica : {&leader, &follower}) {
    replica->config.feeds = {{"aws", {vendor.Url()}}};
    replica->config.fetch_enabled = true;
    ASSERT_OK(replica->Reload());
  }
  Exchange();
  EXPECT_TRUE(follower.service().planner().ranges()->CopyOf("aws") != nullptr);
  EXPECT_EQ(vendor.requests().size(), 1);
}

}  // namespace
}  // namespace uptier
