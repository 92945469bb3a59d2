#include "service/feeds/feed_refresher.h"

#include <set>

#include "absl/strings/str_replace.h"
#include "tests/support/scripted_server.h"
#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

class FeedRefresherTest : public ProbedServiceTest {
 protected:
  FeedRefresherTest() {
    service.config.files.ranges.clear();
    service.config.feeds = {{"aws", {vendor.Url()}}};
    service.config.fetch_enabled = true;
    vendor.Send({Reply(200, kTestRanges)});
  }

  FeedRefresher& feeds() const { return static_cast<const api::JobParts&>(service.parts()).feeds; }

  ScriptedServer vendor;
};

TEST_F(FeedRefresherTest, APrefixMovesToAnotherRegionAndTheVoteFollows) {
  service.Start();
  Probe({"198.18.0.1", "198.18.1.1", "198.18.2.1"}, "FRA", "SIN");
  Pass(absl::Hours(48));
  EXPECT_EQ(Region("aws:us-east-1"), "vote FRA SIN");
  EXPECT_EQ(Region("aws:eu-west-1"), "geography FRA IAD");
  EXPECT_THAT(vendor.requests().size(), AllOf(Ge(11), Le(14)));
  EXPECT_EQ(QueryInt("SELECT max(version) FROM versions"), 2 + 48 * 4);

  vendor.Send({Reply(200, absl::StrReplaceAll(kTestRanges, {{R"(/17", "region": "us-east-1")",
                                                             R"(/17", "region": "eu-west-1")"}}))});
  Pass(absl::Minutes(270));
  EXPECT_EQ(Region("aws:eu-west-1"), "vote FRA SIN");
  EXPECT_EQ(Region("aws:us-east-1"), "geography IAD ORD");
  EXPECT_THAT(
      service.service().store().Read([](Database& db) { return ListMoves(db, {}); }).value(),
      Contains(
          Field(&MoveEntry::reason, AllOf(HasSubstr("new ranges from aws"), HasSubstr("by vote"),
                                          HasSubstr("no longer by geography")))));
}

TEST_F(FeedRefresherTest, ARestartMovesNothingAndNeedsNoNetwork) {
  service.Start();
  Probe({"198.18.0.1", "198.18.1.1", "198.18.2.1"}, "ORD", "FRA");
  Pass(absl::Hours(3));
  const uint64_t version = plan()->version();
  vendor.Send({Reply(403)});
  clock.Advance(absl::Hours(72));
  service.Start();
  EXPECT_EQ(plan()->version(), version);
  Pass(absl::Minutes(5));
  EXPECT_EQ(Region("aws:us-east-1"), "vote ORD FRA");
  EXPECT_THAT(feeds().StateOf(service.config.feeds[0]).last_error, HasSubstr("HTTP 403"));
}

TEST_F(FeedRefresherTest, CountsEachOutcomeAndForgetsAnErrorOnceARefreshWorks) {
  service.Start();
  const FeedSource& aws = service.config.feeds[0];
  const auto refresh = [&] {
    return feeds().Refresh(aws, service.config, false, absl::Notification());
  };
  EXPECT_TRUE(refresh().value());
  vendor.Send({Reply(403)});
  EXPECT_ERROR(refresh(), "403");
  vendor.Send({Reply(200, kTestRanges)});
  EXPECT_FALSE(refresh().value());
  EXPECT_EQ(feeds().StateOf(aws).last_error, "");
  for (const char* outcome : {"changed", "failed", "unchanged"}) {
    EXPECT_THAT(service.Get("/metrics").body,
                HasSubstr(absl::StrCat(R"({feed="aws",outcome=")", outcome, "\"} 1")));
  }
}

TEST_F(FeedRefresherTest, JitterStaysWithinATenthOfTheInterval) {
  service.Start();
  std::set<absl::Duration> drawn;
  for (int i = 0; i < 100; ++i) drawn.insert(feeds().Jittered(absl::Minutes(100)));
  EXPECT_THAT(*drawn.begin(), AllOf(Ge(absl::Minutes(90)), Le(absl::Minutes(95))));
  EXPECT_THAT(*drawn.rbegin(), AllOf(Ge(absl::Minutes(105)), Le(absl::Minutes(110))));
}

}  // namespace
}  // namespace uptier
