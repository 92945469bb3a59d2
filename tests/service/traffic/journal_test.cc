#include <atomic>
#include <thread>

#include "tests/service/traffic/reporting_service.h"

namespace uptier {
namespace {

TEST_F(TrafficTest, ABatchCountsOnceAcrossRetriesAndRestarts) {
  const auto duplicate = [&](int number, string_view series) {
    return service.Ok("POST /v1/traffic",
                      Batch("fra-1", number, {Hits(kShop, 1)}, series))["/duplicate"] == "true";
  };
  EXPECT_FALSE(duplicate(0, "a"));
  EXPECT_TRUE(duplicate(0, "a"));
  EXPECT_FALSE(duplicate(5, "a"));
  service.Start();
  EXPECT_TRUE(duplicate(5, "a"));
  EXPECT_FALSE(duplicate(1, "b"));
  EXPECT_TRUE(duplicate(4, "a"));
  EXPECT_EQ(Traffic()["/requests"], "3");
}

TEST_F(TrafficTest, ConcurrentCopiesOfABatchCountOnce) {
  std::atomic<int> counted = 0;
  std::vector<std::thread> agents(8);
  for (std::thread& agent : agents) {
    agent = std::thread([&] {
      for (int number = 1; number <= 10; ++number) {
        const std::string batch = Batch("fra-1", number, {Hits(kShop, 1)});
        if (service.Ok("POST /v1/traffic", batch)["/duplicate"] == "false") ++counted;
      }
    });
  }
  for (std::thread& agent : agents) agent.join();
  EXPECT_EQ(counted, 10);
  EXPECT_EQ(Traffic()["/requests"], "10");
}

TEST_F(TrafficTest, EveryReplicaKnowsTheBatchesAndTheFigures) {
  if (!store().shared()) GTEST_SKIP() << "traffic_test_on_postgresql runs this";
  TestService follower(clock);
  follower.config.database = service.config.database;
  follower.config.files = service.config.files;
  follower.Start();
  const std::string batch = Batch("fra-1", 1, {Hits(kShop, 7)});
  EXPECT_EQ(follower.Ok("POST /v1/traffic", batch)["/duplicate"], "false");
  EXPECT_EQ(service.Ok("POST /v1/traffic", batch)["/duplicate"], "true");
  EXPECT_EQ(Traffic()["/requests"], "7");
  EXPECT_EQ(follower.Get("/v1/traffic?zone=shop")["/requests"], "7");
}

TEST_F(TrafficTest, AFullJournalRefusesABatchWithoutTakingItsNumber) {
  const auto run = [&](const char* sql) {
    ASSERT_OK(store().Write([&](Database& db) { return db.Run(sql, {}); }));
  };
  const std::string batch = Batch("fra-1", 1, {Hits(kShop, 7)});
  run("UPDATE traffic_offsets SET appended = 1000000000");
  EXPECT_REFUSED(service.Http("POST /v1/traffic", batch), 429, "to be rolled up");
  run("UPDATE traffic_offsets SET appended = 0");
  EXPECT_EQ(service.Ok("POST /v1/traffic", batch)["/duplicate"], "false");
}

TEST_F(TrafficTest, OnlyANodesOwnPopMayReportForIt) {
  const auto send = [&](const std::string& batch, string_view token = kAdminToken) {
    return service.Http("POST /v1/traffic", batch, token);
  };
  const std::string fra = service.NewToken("pop", "FRA");
  EXPECT_EQ(send(Batch("fra-1", 1, {}), fra).status, 200);
  EXPECT_REFUSED(send(Batch("sin-1", 1, {}), fra), 403, "PoP SIN");
  EXPECT_REFUSED(send(Batch("fra-1", 2, {}), service.NewToken("zone", "shop")), 403, "PoP");
  EXPECT_REFUSED(send(Batch("fra-1", 2, {}, "")), 400, "series");
  EXPECT_REFUSED(send(Batch("fra-1", 2, {}, std::string(200, 'a'))), 400, "series");
  EXPECT_EQ(send(Batch("nobody", 1, {})).status, 404);
}

}  // namespace
}  // namespace uptier
