#include "service/planning/planner.h"

#include "proto/convert/origins.h"
#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using PlannerTest = ProbedServiceTest;

TEST_F(PlannerTest, ARegionChangesFromGeographyToVoteAndBack) {
  service.Start();
  Pass(absl::Hours(24));
  EXPECT_EQ(Region("aws:us-east-1"), "geography IAD ORD");
  Probe({"198.18.0.1", "198.18.1.1"}, "ORD", "FRA");
  Pass(absl::Hours(6));
  EXPECT_EQ(Region("aws:us-east-1"), "geography IAD ORD");
  Probe({"198.18.2.1"}, "ORD", "FRA");
  Pass(absl::Minutes(15));
  EXPECT_EQ(Region("aws:us-east-1"), "vote ORD FRA");

  probes.clear();
  Pass(absl::Hours(23));
  EXPECT_EQ(Region("aws:us-east-1"), "vote ORD FRA");
  Pass(absl::Hours(2));
  EXPECT_EQ(Region("aws:us-east-1"), "geography IAD ORD");
  EXPECT_THAT(plan()->Origins(), testing::IsEmpty());
}

TEST_F(PlannerTest, AnOriginThatMovesIsFollowedAndNeverSpread) {
  service.Start();
  Probe({"192.0.2.1"}, "ORD", "SIN");
  Pass(absl::Hours(2));
  Probe({"192.0.2.1"}, "SIN", "ORD");
  for (int round = 0; round < 4; ++round) {
    Pass(absl::Minutes(15));
    EXPECT_THAT(service.Tiers("192.0.2.1"), HasSubstr("probe"));
  }
  EXPECT_EQ(service.Tiers("192.0.2.1"), "probe SIN ORD");
}

TEST_F(PlannerTest, AFrozenPlanStaysThroughRoundsAndRestarts) {
  service.Start();
  Probe({"192.0.2.1"}, "ORD", "FRA");
  Pass(absl::Hours(1));
  service.Ok("PUT /v1/freeze");
  Probe({"192.0.2.1"}, "FRA", "ORD");
  Pass(absl::Hours(30));
  service.Start();
  EXPECT_EQ(service.Tiers("192.0.2.1"), "probe ORD FRA");
  service.Ok("DELETE /v1/freeze");
  EXPECT_EQ(service.Tiers("192.0.2.1"), "probe FRA ORD");
}

TEST_F(PlannerTest, RollsBackAsFarAsRoundsAreKept) {
  service.config.rounds_kept = 8;
  service.Start();
  Probe({"192.0.2.1"}, "ORD", "FRA");
  Pass(absl::Hours(1));
  const uint64_t good = plan()->version();
  Probe({"192.0.2.1"}, "FRA", "ORD");
  Pass(absl::Hours(1));
  ASSERT_OK(service.service().planner().Rollback(good, "test"));
  Pass(absl::Hours(1));
  EXPECT_EQ(service.Tiers("192.0.2.1"), "probe ORD FRA");

  service.Ok("DELETE /v1/freeze");
  for (int round = 0; round < 50; ++round) {
    probes["192.0.2.1"][0].rtt_ms += 1;
    Pass(absl::Minutes(15));
  }
  const absl::Status too_old = service.service().planner().Rollback(good, "test");
  EXPECT_EQ(too_old.code(), absl::StatusCode::kNotFound);
  EXPECT_ERROR(too_old, "not kept");
  EXPECT_LE(QueryInt("SELECT count(DISTINCT digest) FROM blobs"), 8 + 7);
}

TEST_F(PlannerTest, MemoryIsBoundedAndARunawayPopCrowdsOutNobody) {
  service.config.max_samples = 1000;
  service.config.max_origins = 150;
  service.Start();
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 250; ++i) {
      const std::string ip = absl::StrCat("198.19.", round, ".", i);
      sample_buffer().Add(std::array{RawSample{"SIN", ip, 5}}, clock.Now());
    }
    Probe({"192.0.2.1"}, "ORD", "FRA");
    EXPECT_LE(sample_buffer().size(), 100);
    Pass(absl::Minutes(15));
    EXPECT_LE(plan()->Origins().size(), 150);
    EXPECT_EQ(service.Tiers("192.0.2.1"), "probe ORD FRA");
  }
}

TEST_F(PlannerTest, TheSamplesOfAnUnfinishedRoundSurviveARestart) {
  service.Start();
  Probe({"192.0.2.1"}, "ORD", "FRA");
  Pass(absl::Minutes(5));
  service.Start();
  service.Pass(absl::Minutes(15));
  EXPECT_EQ(service.Tiers("192.0.2.1"), "probe ORD FRA");
}

TEST_F(PlannerTest, TheSamplesOfAFailedRoundSurviveAReload) {
  service.Start();
  const auto run = [&](const char* sql) {
    ASSERT_OK(service.service().store().Write([&](Database& db) { return db.Run(sql, {}); }));
  };
  service.Ok("POST /v1/replan");
  Probe({"192.0.2.1"}, "ORD", "FRA");
  clock.Advance(absl::Minutes(1));
  sample_buffer().Add(probes["192.0.2.1"], clock.Now());
  run("ALTER TABLE layers RENAME TO away");
  EXPECT_NE(service.Http("POST /v1/replan").status, 200);
  run("ALTER TABLE away RENAME TO layers");
  ASSERT_OK(service.Reload());
  service.Ok("POST /v1/replan");
  EXPECT_EQ(service.Tiers("192.0.2.1"), "probe ORD FRA");
}

TEST_F(PlannerTest, ShadowModeRecordsEachMoveOnceAndMakesNone) {
  service.config.selection_mode = kShadow;
  service.config.files.probes = service.Write("probes.csv", "pop,target,rtt_ms\nNRT,SIN,70\n");
  service.Start();
  const uint64_t version = plan()->version();
  Probe({"192.0.2.50"}, "NRT", "SIN");
  Pass(absl::Minutes(30));
  const JsonReply report = service.Get("/v1/events");
  EXPECT_THAT(report.Each("/events", "/action"), ElementsAre(HasSubstr("to NRT, then SIN")));
  EXPECT_THAT(report["/events/0/evidence"], HasSubstr("NRT costs 1.0 ms"));
  ASSERT_OK(service.Reload());
  EXPECT_EQ(plan()->version(), version);
  EXPECT_THAT(service.Tiers("192.0.2.50"), StartsWith("spread"));

  service.config.selection_mode = kEnforced;
  ASSERT_OK(service.Reload());
  EXPECT_EQ(service.Tiers("192.0.2.50"), "probe NRT SIN");
}

TEST_F(PlannerTest, AContourUsesItsCopiesAndOnceSealedRefusesOtherOrigins) {
  service.config.files.pops =
      service.Write("pops.csv", "pop,lat,lon,contour\nFRA,50,9\nAKL,-37,175,isle\n");
  service.config.files.origins = service.Write("origins.csv", R"(zone,hostname,origin,contour
shop,www.shop.example,192.0.2.7,
shop,www.shop.example,192.0.2.8,Isle
blog,www.blog.example,192.0.2.9,
)");
  service.Start();
  const auto servers_from = [&](string_view edge) {
    std::vector<std::string> servers;
    const std::shared_ptr<const Plan> current = plan();
    for (const Registry::Entry& origin : current->overrides().origins.all()) {
      const v1::Site site = SiteToProto(*origin, *current, current->pops().Find(edge));
      if (site.refused()) servers.emplace_back("refused");
      for (const v1::Site::Server& server : site.servers()) servers.push_back(server.ip());
    }
    return servers;
  };
  EXPECT_THAT(servers_from("FRA"), ElementsAre("192.0.2.9", "192.0.2.7"));
  EXPECT_THAT(servers_from("AKL"), ElementsAre("192.0.2.9", "192.0.2.8"));
  service.config.files.sealed_contours = {"isle"};
  ASSERT_OK(service.Reload());
  EXPECT_THAT(servers_from("FRA"), ElementsAre("192.0.2.9", "192.0.2.7"));
  EXPECT_THAT(servers_from("AKL"), ElementsAre("refused", "192.0.2.8"));
  EXPECT_THAT(service.Get("/v1/explain?ip=www.blog.example&pop=AKL")["/text"],
              HasSubstr("are refused"));
}

TEST_F(PlannerTest, UrgentChangesArePublishedWhileARoundIsHeldOpenAndOutliveIt) {
  service.Start();
  Probe({"192.0.2.1"}, "ORD", "FRA");
  sample_buffer().Add(probes.at("192.0.2.1"), clock.Now());
  const auto in_mid_round = [&] {
    EXPECT_THAT(service.Tiers("192.0.2.1"), StartsWith("spread")) << "the round has not ended";
    service.Ok("PUT /v1/drains/ORD");
    service.Ok("PUT /v1/pins?ip=192.0.2.2&primary=SIN");
    EXPECT_EQ(plan()->overrides().down.size(), 1);
    EXPECT_THAT(service.Tiers("192.0.2.2"), StartsWith("pin SIN"));
  };
  // A round reads the clock to prune, and then again once it has the plan that it starts from.
  service.at_next_clock_reading = [&] { service.at_next_clock_reading = in_mid_round; };
  ASSERT_OK(service.service().planner().EndRound());
  EXPECT_THAT(service.Tiers("192.0.2.1"), StartsWith("probe FRA"));
  EXPECT_THAT(service.Tiers("192.0.2.2"), StartsWith("pin SIN"));
}

TEST_F(PlannerTest, AnAlarmHoldsOnlyItsOwnContoursRounds) {
  service.config.files.pops = service.Write(
      "pops.csv",
      "pop,lat,lon,contour\nFRA,50,9,\nORD,42,-88,\nAKL,-37,175,isle\nNAN,-18,177,isle\n");
  service.Start();
  const auto probe = [&](const char* home, const char* isle) {
    probes["192.0.2.1"].clear();
    for (const string_view pop : {"FRA", "ORD", "AKL", "NAN"})
      probes["192.0.2.1"].push_back({pop, "192.0.2.1", pop == home || pop == isle ? 200.F : 300.F});
    for (int round = 0; round < 8; ++round) {
      clock.Advance(absl::Minutes(15));
      sample_buffer().Add(probes["192.0.2.1"], clock.Now());
      ASSERT_OK(service.service().planner().EndRound());
    }
  };
  const auto primaries = [&] {
    const auto at = [&](const char* edge) {
      return service.Get(absl::StrCat("/v1/upstream?ip=192.0.2.1&pop=", edge))["/primary"];
    };
    return at("FRA") + " " + at("AKL");
  };
  probe("FRA", "AKL");
  ASSERT_EQ(primaries(), "FRA AKL");
  const auto raise = [](OperatorState& state, const Measurements&) {
    state.health.alarmed = {""};
    return absl::OkStatus();
  };
  ASSERT_OK(service.service().planner().EditOperatorState({.action = "test"}, raise));
  probe("ORD", "NAN");
  EXPECT_EQ(primaries(), "FRA NAN");
}

}  // namespace
}  // namespace uptier
