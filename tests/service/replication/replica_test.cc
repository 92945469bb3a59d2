#include "service/replication/replica.h"

#include "service/app/service.h"
#include "tests/support/matchers.h"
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

}  // namespace
}  // namespace uptier
