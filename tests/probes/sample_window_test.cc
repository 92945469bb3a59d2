#include "probes/sample_window.h"

#include <initializer_list>
#include <utility>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class SampleWindowTest : public testing::Test {
 protected:
  // Adds PoP 0's samples, each a round trip and a Unix time in seconds.
  void Add(std::initializer_list<std::pair<float, int>> samples, string_view ip = "192.0.2.1") {
    for (const auto& [ms, time] : samples) window.Add({0, Ip(ip), ms, absl::FromUnixSeconds(time)});
  }

  Aggregate At(int time) { return window.Summarize(absl::FromUnixSeconds(time)); }
  ProbeSummary SummaryAt(int time) {
    return At(time).addresses.at(0).summaries.Unpack().ToVector().at(0);
  }

  SampleWindow window;
};

TEST_F(SampleWindowTest, GivesLeastTypicalLossAndAgeInAnyOrder) {
  Add({{11, 1800}, {10, 0}, {0, 2700}, {500, 900}});
  const ProbeSummary summary = SummaryAt(2760);
  EXPECT_EQ(summary.least_ms, 10);
  EXPECT_EQ(summary.typical_ms, 11);
  EXPECT_EQ(summary.first_round_ms, 10);
  EXPECT_EQ(summary.last_round_ms, 11);
  EXPECT_EQ(summary.worst_round_ms, 500);
  EXPECT_NEAR(summary.mean_round_ms, 173.7, 0.1);
  EXPECT_EQ(summary.set_aside_ms, 0);
  EXPECT_EQ(summary.loss, 0.25);
  EXPECT_EQ(summary.age(), absl::Minutes(1));
}

TEST_F(SampleWindowTest, ALowSampleThatIsSetAsideCountsInNoRound) {
  Add({{90, 0}, {90, 900}, {1, 1800}});
  const ProbeSummary summary = SummaryAt(1800);
  EXPECT_EQ(summary.set_aside_ms, 1);
  EXPECT_EQ(summary.least_ms, 90);
  EXPECT_EQ(summary.last_round_ms, 90);
}

TEST_F(SampleWindowTest, ColdStartsDoNotRaiseATiming) {
  for (const auto& [ms, time] : {std::pair(3000.0F, 0), {80, 900}, {81, 1800}, {2500, 2700}})
    window.Add({0, Ip("192.0.2.1"), 1, absl::FromUnixSeconds(time), ms});
  EXPECT_EQ(At(2700).addresses.at(0).timings.ToVector().at(0).summaries.at(0).least_ms, 81);
}

TEST_F(SampleWindowTest, ABusyRoundCountsOnce) {
  Add({{90, 0}, {90, 1}, {90, 2}, {10, 900}, {10, 1800}});
  EXPECT_EQ(SummaryAt(1800).typical_ms, 10);
}

TEST_F(SampleWindowTest, OnlyTheNewestFourRoundsCount) {
  Add({{1, 0}, {20, 900}, {20, 1800}, {20, 2700}, {20, 3600}});
  EXPECT_EQ(SummaryAt(3600).least_ms, 20);
  EXPECT_EQ(SummaryAt(3600).samples, 4);
  EXPECT_EQ(window.size(), 4);
}

TEST_F(SampleWindowTest, ForgetsAnAddressWithNoSampleLeftOnlyIfAsked) {
  Add({{1, 0}, {1, 100'001}});  // One has expired, and the other is from a later time.
  EXPECT_TRUE(At(100'000).addresses.at(0).summaries.empty());
  window.set_options({.forget_silent_addresses = true});
  EXPECT_TRUE(At(100'000).addresses.empty());
}

TEST_F(SampleWindowTest, OneRoundOfCachedRepliesDoesNotLowerAZonesTiming) {
  const Zone shop = Zone::Parse("shop").value();
  for (const auto& [ms, time] : {std::pair(80.0F, 0), {80, 900}, {2, 1800}})
    window.Add({0, Ip("192.0.2.1"), 1, absl::FromUnixSeconds(time), ms, shop});
  const ProbedAddress probed = At(1800).addresses.at(0);
  EXPECT_TRUE(probed.zones.ToVector().at(0).timed);
  EXPECT_EQ(probed.timings.ToVector().at(0).summaries.at(0).least_ms, 80);
}

TEST_F(SampleWindowTest, TakesTheSamplesOfAddressesAndOfPopsFromBatches) {
  Add({{1, 0}});
  SampleBatch batch;
  for (const Target& target : {Target(Ip("192.0.2.1")), Target(Ip("192.0.2.2")), Target(PopId{1})})
    batch.Add({0, target, 1, absl::UnixEpoch()});
  window.Add(batch);
  window.Add(batch);
  EXPECT_EQ(window.size(), 7);
  const Aggregate probes = At(0);
  EXPECT_EQ(window.size(), 7);
  EXPECT_EQ(probes.addresses.at(0).summaries.Unpack()[0].samples, 3);
  EXPECT_EQ(probes.addresses.at(1).summaries.Unpack()[0].samples, 2);
  EXPECT_EQ(probes.Between(0, 1)->samples, 2);
}

TEST_F(SampleWindowTest, SummarizesOnlyTheAddressesThatHaveChanged) {
  window.set_options({.forget_silent_addresses = true});
  for (const char* ip : {"192.0.2.1", "192.0.2.2"}) Add({{1, 50'000}}, ip);
  Add({{1, 10}}, "192.0.2.3");
  const Aggregate first = At(50'000);
  window.ForgetChanges();
  Add({{1, 90'000}}, "192.0.2.2");
  const Aggregate second = At(90'000);
  ASSERT_EQ(second.addresses.size(), 2);
  EXPECT_TRUE(second.addresses[0].summaries.IsSharedWith(first.addresses[0].summaries));
  EXPECT_EQ(second.SecondsSince(second.addresses[0]), 40'000);
  EXPECT_EQ(second.addresses[1].summaries.Unpack()[0].samples, 2);
  EXPECT_THAT(window.Changes(), testing::ElementsAre(Ip("192.0.2.2"), Ip("192.0.2.3")));
}

TEST_F(SampleWindowTest, NewOptionsApplyToAddressesWithNoNewSample) {
  Add({{9, 900}, {1, 1800}});
  EXPECT_EQ(SummaryAt(1800).samples, 2);
  window.set_options({.rounds = 1});
  EXPECT_EQ(SummaryAt(1800).samples, 1);
  EXPECT_EQ(window.size(), 1);
}

TEST_F(SampleWindowTest, DropsWholeSecondsOldestFirst) {
  Add({{9, 2}, {1, 1}, {2, 1}});
  window.DropOldest(2);
  EXPECT_EQ(window.size(), 1);
  EXPECT_EQ(SummaryAt(2).least_ms, 9);
}

}  // namespace
}  // namespace uptier
