#include "engine/latency/vote.h"

#include <string>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

constexpr char kForOrd[] = "ORD=10 FRA=100 IAD=110";
constexpr char kForIad[] = "IAD=10 FRA=100 ORD=110";

class VoteTest : public testing::Test {
 protected:
  // Adds origins in `count` new subnets of us-east-1.
  void Subnets(int count, string_view round_trips, string_view rest = "") {
    for (int i = 0; i < count; ++i) {
      scenario.Probe(absl::StrCat("198.18.", next_subnet_++, ".1"), round_trips, rest);
    }
  }

  std::string Result() const { return RegionSummary(scenario.Build(), "aws:us-east-1"); }
  std::string Winner() const { return Result().substr(0, 8); }

  Scenario scenario;

 private:
  int next_subnet_ = 0;
};

TEST_F(VoteTest, ChangesFromGeographyAtThreeBallots) {
  Subnets(2, kForOrd);
  EXPECT_EQ(Result(), "geography IAD ORD");
  Subnets(1, kForOrd);
  EXPECT_EQ(Result(), "vote ORD FRA");
}

TEST_F(VoteTest, ARegionWithNoLocationIsSpreadUntilItVotes) {
  EXPECT_EQ(RegionSummary(scenario.Build(), "aws:xx-nowhere-1"), "spread FRA IAD NRT ORD SIN");
  for (const char* ip : {"198.19.0.1", "198.19.1.1", "198.19.2.1"}) scenario.Probe(ip, kForOrd);
  EXPECT_EQ(RegionSummary(scenario.Build(), "aws:xx-nowhere-1"), "vote ORD FRA");
}

TEST_F(VoteTest, ACrowdedSubnetCastsOneBallot) {
  Subnets(3, kForIad);
  for (int host = 1; host < 50; ++host) {
    scenario.Probe(absl::StrCat("198.18.99.", host), kForOrd);
    scenario.Probe(absl::StrCat("2001:db8:1:", host, "::1"), kForOrd);
  }
  EXPECT_EQ(Winner(), "vote IAD");
}

TEST_F(VoteTest, AnycastOriginsDoNotVote) {
  Subnets(5, "ORD=1 SIN=1");
  EXPECT_EQ(Result(), "geography IAD ORD");
}

TEST_F(VoteTest, AWalkoverIsNoBallot) {
  Subnets(3, "SIN=230 IAD=");
  EXPECT_EQ(Result(), "geography IAD ORD");
}

TEST_F(VoteTest, APopThatMostOfASubnetDoesNotAnswerLosesItsBallot) {
  Subnets(3, "IAD=1 ORD=20 FRA=90");
  for (const char* ip : {"0.2", "0.3", "1.2", "1.3", "2.2", "2.3"}) {
    scenario.Probe(absl::StrCat("198.18.", ip), "IAD= ORD=20 FRA=90");
  }
  EXPECT_EQ(Result(), "vote ORD FRA");
}

TEST_F(VoteTest, FreshBallotsOutweighStaleOnes) {
  Subnets(4, kForIad, "0");
  Subnets(3, kForOrd, "36000");
  EXPECT_EQ(Winner(), "vote ORD");
}

TEST_F(VoteTest, WidelyMeasuredBallotsWeighMore) {
  Subnets(4, "IAD=10 FRA=100");
  Subnets(3, "ORD=10 NRT=150 SIN=200 HKG=200 IAD=210");
  EXPECT_EQ(Winner(), "vote ORD");
}

TEST_F(VoteTest, OneZoneCannotOutvoteSeveral) {
  Subnets(30, "IAD=10 ORD=20", ",big");
  for (const char* zone : {",a", ",b", ",c"}) Subnets(1, "ORD=10 IAD=20", zone);
  EXPECT_EQ(Result(), "vote ORD IAD");
}

TEST_F(VoteTest, OneStraySubnetCannotOutvoteALargeZone) {
  Subnets(30, "IAD=10 ORD=20", ",big");
  Subnets(1, "ORD=10 IAD=20", ",small");
  EXPECT_EQ(Result(), "vote IAD ORD");
}

TEST_F(VoteTest, HintsAndDrainsChangeNoBallot) {
  Subnets(3, kForOrd);
  scenario.hints = "a,198.18.0.1,aws,eu-central-1\n";
  scenario.down = {"ORD"};
  const Plan plan = scenario.Build();
  const Vote& vote = plan.vote(plan.catalogue().Find("aws:us-east-1"));
  EXPECT_EQ(vote.ballots, 3);
  EXPECT_EQ(plan.pops().NameOf(vote.tallies.at(0).pop), "ORD");
  EXPECT_EQ(Result(), "vote FRA IAD");
}

}  // namespace
}  // namespace uptier
