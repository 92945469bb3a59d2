// The whole service, short of its ports, over days of simulated time.

#include <thread>

#include "absl/strings/str_replace.h"
#include "base/os/log.h"
#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/scripted_server.h"
#include "tests/support/simulated_clock.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

class SimulationTest : public testing::Test {
 protected:
  SimulationTest() {
    SetLogLevel("error");
    config.state = scratch_.path() / "state";
    config.files.pops = scratch_.path() / "pops.csv";
    config.feeds = {{"aws", {vendor.Url()}}};
    WriteFile(config.files.pops, kTestFleet, Access::kOwner).IgnoreError();
    vendor.Send({Reply(200, kTestRanges)});
  }

  void Start() {
    jobs_.reset();
    service.reset();
    Warnings warnings;
    service = Service::Open(Setup::Load(config, clock.Now(), warnings).value(), clock, 1).value();
    jobs_ = service->MakeScheduler();
  }

  // From now on, the PoPs probe these addresses every five minutes, and the faster is 1 ms away.
  void Probe(std::initializer_list<const char*> addresses, const char* faster, const char* slower) {
    for (const char* ip : addresses) probes[ip] = {{faster, ip, 1}, {slower, ip, 250}};
  }

  void Pass(absl::Duration duration) {
    for (const absl::Time end = clock.Now() + duration; clock.Now() < end;) {
      for (const auto& [ip, samples] : probes) Probes().sample_buffer.Add(samples, clock.Now());
      clock.Advance(absl::Minutes(5));
      jobs_->RunDue();
    }
  }

  const api::ProbeParts& Probes() const { return service->api_parts(); }
  const api::AgentParts& Agents() const { return service->api_parts(); }
  const api::QueryParts& Queries() const { return service->api_parts(); }

  std::string Origin(string_view ip) const { return Summary(*service->plan(), ip); }
  std::string Region(string_view name) const { return RegionSummary(*service->plan(), name); }

  void SetFrozen(bool frozen) const {
    ASSERT_OK(service->planner().EditOperatorState(
        {.action = "freeze"}, [&](OperatorState& operator_state, const Measurements&) {
          operator_state.frozen = frozen;
          return absl::OkStatus();
        }));
  }

  int64_t Count(string_view sql) const {
    return service->store().Read([&](Database& db) { return db.QueryInt(sql); }).value();
  }

 private:
  ScratchFolder scratch_ = ScratchFolder::MakeIn(testing::TempDir()).value();

 protected:
  SimulatedClock clock;
  ScriptedServer vendor;
  Config config;
  std::map<std::string, std::vector<RawSample>> probes;
  std::unique_ptr<Service> service;

 private:
  std::unique_ptr<Scheduler> jobs_;
};

TEST_F(SimulationTest, ARegionChangesFromGeographyToVoteAndBack) {
  Start();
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
  EXPECT_THAT(service->plan()->Origins(), testing::IsEmpty());
}

// Above all for ThreadSanitizer.
TEST_F(SimulationTest, RoundsEditsProbesAndReadersRunAtOnce) {
  constexpr int kTurns = 20;
  Start();
  const uint64_t first = service->plan()->version();
  {
    const auto repeat = [](auto work) {
      return std::jthread([work] {
        for (int turn = 0; turn < kTurns; ++turn) work(turn);
      });
    };
    const std::jthread threads[] = {
        repeat([&](int) { EXPECT_TRUE(service->planner().EndRound().ok()); }),
        repeat([&](int turn) { SetFrozen(turn % 2 == 0); }), repeat([&](int) {
          Probes().sample_buffer.Add(std::vector<RawSample>{{"FRA", "192.0.2.1", 1}}, clock.Now());
        }),
        repeat([&](int) { EXPECT_TRUE(Agents().health_controller.Evaluate().ok()); }),
        repeat([&](int) {
          const uint64_t seen = service->plan()->version();
          EXPECT_GE(Queries().plan_feed.Since(seen).plan->version(), seen);
          EXPECT_FALSE(Origin("192.0.2.1").empty());
        })};
  }
  EXPECT_GE(service->plan()->version(), first + kTurns);
  EXPECT_EQ(Count("SELECT max(version) FROM versions"), service->plan()->version());
}

TEST_F(SimulationTest, APrefixMovesToAnotherRegionAndTheVoteFollows) {
  Start();
  Probe({"198.18.0.1", "198.18.1.1", "198.18.2.1"}, "FRA", "SIN");
  Pass(absl::Hours(48));
  EXPECT_EQ(Region("aws:us-east-1"), "vote FRA SIN");
  EXPECT_EQ(Region("aws:eu-west-1"), "geography FRA IAD");
  EXPECT_THAT(vendor.requests().size(), AllOf(Ge(11), Le(14)));
  EXPECT_EQ(Count("SELECT max(version) FROM versions"), 2 + 48 * 4);

  vendor.Send({Reply(200, absl::StrReplaceAll(kTestRanges, {{R"(/17", "region": "us-east-1")",
                                                             R"(/17", "region": "eu-west-1")"}}))});
  Pass(absl::Minutes(270));
  EXPECT_EQ(Region("aws:eu-west-1"), "vote FRA SIN");
  EXPECT_EQ(Region("aws:us-east-1"), "geography IAD ORD");
  EXPECT_THAT(service->store().Read([](Database& db) { return ListMoves(db, {}); }).value(),
              Contains(Field(&MoveEntry::reason,
                             HasSubstr("new ranges from aws; by vote, no longer by geography"))));
}

TEST_F(SimulationTest, AnOriginThatMovesIsFollowedAndNeverSpread) {
  Start();
  Probe({"192.0.2.1"}, "ORD", "SIN");
  Pass(absl::Hours(2));
  Probe({"192.0.2.1"}, "SIN", "ORD");
  for (int round = 0; round < 4; ++round) {
    Pass(absl::Minutes(15));
    EXPECT_THAT(Origin("192.0.2.1"), HasSubstr("probe"));
  }
  EXPECT_EQ(Origin("192.0.2.1"), "probe SIN ORD");
}

TEST_F(SimulationTest, ARestartMovesNothingAndNeedsNoNetwork) {
  Start();
  Probe({"198.18.0.1", "198.18.1.1", "198.18.2.1"}, "ORD", "FRA");
  Pass(absl::Hours(3));
  const uint64_t version = service->plan()->version();
  vendor.Send({Reply(403)});
  clock.Advance(absl::Hours(72));
  Start();
  EXPECT_EQ(service->plan()->version(), version);
  Pass(absl::Minutes(5));
  EXPECT_EQ(Region("aws:us-east-1"), "vote ORD FRA");
  EXPECT_THAT(service->feeds().StateOf(config.feeds[0]).last_error, HasSubstr("HTTP 403"));
}

TEST_F(SimulationTest, AFrozenPlanStaysThroughRoundsAndRestarts) {
  Start();
  Probe({"192.0.2.1"}, "ORD", "FRA");
  Pass(absl::Hours(1));
  SetFrozen(true);
  Probe({"192.0.2.1"}, "FRA", "ORD");
  Pass(absl::Hours(30));
  Start();
  EXPECT_EQ(Origin("192.0.2.1"), "probe ORD FRA");
  SetFrozen(false);
  EXPECT_EQ(Origin("192.0.2.1"), "probe FRA ORD");
}

TEST_F(SimulationTest, RollsBackAsFarAsRoundsAreKept) {
  config.rounds_kept = 8;
  Start();
  Probe({"192.0.2.1"}, "ORD", "FRA");
  Pass(absl::Hours(1));
  const uint64_t good = service->plan()->version();
  Probe({"192.0.2.1"}, "FRA", "ORD");
  Pass(absl::Hours(1));
  ASSERT_OK(service->planner().Rollback(good, "test"));
  Pass(absl::Hours(1));
  EXPECT_EQ(Origin("192.0.2.1"), "probe ORD FRA");

  SetFrozen(false);
  for (int round = 0; round < 50; ++round) {
    probes["192.0.2.1"][0].rtt_ms += 1;
    Pass(absl::Minutes(15));
  }
  EXPECT_ERROR(service->planner().Rollback(good, "test"), "is not kept");
  EXPECT_LE(Count("SELECT count(DISTINCT digest) FROM blobs"), 8 + 7);
}

TEST_F(SimulationTest, WildSamplesAreDroppedByCause) {
  Start();
  const absl::Time now = clock.Now();
  const RawSample samples[] = {{"ORD", "192.0.2.1", 5, now + absl::Minutes(1)},
                               {"ORD", "192.0.2.1", 5, now + absl::Hours(1)},
                               {"ORD", "192.0.2.1", 5, now - absl::Hours(25)},
                               {"ORD", "192.0.2.1", NAN},
                               {"ORD", "192.0.2.1", 1e9},
                               {"XXX", "192.0.2.1", 5},
                               {"ORD", "0.0.0.0", 5},
                               {.pop = "ORD", .target = "SIN", .zone = "a b"}};
  EXPECT_EQ(Probes().sample_buffer.Add(samples, now), (SampleOutcomes{{"accepted", 1},
                                                                      {"bad_time", 2},
                                                                      {"bad_value", 2},
                                                                      {"unknown_pop", 1},
                                                                      {"bad_target", 1},
                                                                      {"bad_zone", 1}}));
}

TEST_F(SimulationTest, MemoryIsBoundedAndARunawayPopCrowdsOutNobody) {
  config.max_samples = 1000;
  config.max_origins = 150;
  Start();
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 250; ++i) {
      const std::string ip = absl::StrCat("10.0.", round, ".", i);
      Probes().sample_buffer.Add(std::array{RawSample{"SIN", ip, 5}}, clock.Now());
    }
    Probe({"192.0.2.1"}, "ORD", "FRA");
    EXPECT_LE(Probes().sample_buffer.size(), 100);
    Pass(absl::Minutes(15));
    EXPECT_LE(service->plan()->Origins().size(), 150);
    EXPECT_EQ(Origin("192.0.2.1"), "probe ORD FRA");
  }
}

}  // namespace
}  // namespace uptier
