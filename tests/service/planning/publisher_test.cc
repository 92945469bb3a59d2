#include "service/planning/publisher.h"

#include <thread>

#include "store/zones.h"
#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::Optional;

class PublisherTest : public ProbedServiceTest {
 protected:
  PublisherTest() { service.Start(); }

  // Stores a hint, and then ends the edit with `outcome`.
  absl::Status Hint(const absl::StatusOr<std::vector<OriginId>>& outcome) const {
    return publisher().Edit(kUpkeepTurn, "test", [&](Database& db, const Plan&) {
      EXPECT_TRUE(ChangeHint(db, {origin, "aws:us-east-1", clock.Now()}, "", "test").ok());
      return outcome;
    });
  }

  Publisher& publisher() const {
    return static_cast<const api::HintParts&>(service.parts()).publisher;
  }

  const OriginId origin = OriginId::Parse("203.0.113.1", "shop").value();
};

TEST_F(PublisherTest, AnEditIsOneStoredVersionThatNamesWhatChanged) {
  const uint64_t before = plan()->version();
  ASSERT_OK(Hint(std::vector{origin}));
  EXPECT_EQ(service.Tiers("203.0.113.1", "shop"), "hint IAD ORD");
  EXPECT_EQ(QueryInt("SELECT max(version) FROM versions"), before + 1);
  const api::QueryParts& queries = service.parts();
  EXPECT_THAT(queries.plan_feed.Since(before).changed, Optional(ElementsAre(origin)));
}

TEST_F(PublisherTest, AnEditOrRevisionThatFailsLeavesNothingBehind) {
  const uint64_t before = plan()->version();
  EXPECT_ERROR(Hint(BadInput("refused")), "refused");
  EXPECT_ERROR(publisher().Revise("test",
                                  [](Database&, const Plan&, Publisher::Revision& revision) {
                                    revision.publish = true;
                                    return BadInput("refused");
                                  }),
               "refused");
  EXPECT_EQ(plan()->version(), before);
  EXPECT_EQ(QueryInt("SELECT count(*) FROM hints"), 0);
}

TEST_F(PublisherTest, AnEditThatAffectsNoEntryIsNoVersion) {
  const uint64_t before = plan()->version();
  ASSERT_OK(Hint(std::vector<OriginId>()));
  EXPECT_EQ(plan()->version(), before);
}

TEST(RetryRaces, RetriesOnlyALostRaceAndNotForEver) {
  int attempts = 0;
  EXPECT_ERROR(
      RetryRaces([&] { return ++attempts < 3 ? absl::AbortedError("") : BadInput("other"); }),
      "other");
  EXPECT_EQ(attempts, 3);
  EXPECT_TRUE(absl::IsAborted(RetryRaces([] { return absl::AbortedError(""); })));
}

TEST_F(PublisherTest, APinStoresNoCopyOfTheOtherPins) {
  service.Ok("PUT /v1/pins?ip=192.0.2.1&primary=FRA");
  const int64_t blobs = QueryInt("SELECT count(*) FROM blobs");
  for (int host = 2; host <= 20; ++host)
    service.Ok(absl::StrCat("PUT /v1/pins?primary=FRA&ip=192.0.2.", host));
  EXPECT_EQ(QueryInt("SELECT count(*) FROM blobs"), blobs);
  EXPECT_EQ(QueryInt("SELECT count(*) FROM pins"), 20);
}

TEST_F(PublisherTest, ADrainGoesAheadOfAZonesQueueAndAnotherZoneWaitsOneTurn) {
  const std::string shop = service.NewToken("zone", "shop");
  const std::string blog = service.NewToken("zone", "blog");
  service.Ok("PUT /v1/zones/shop/origins/shop.example", R"({"members": [{"name": "192.0.2.1"}]})");
  service.Ok("PUT /v1/zones/blog/origins/blog.example", R"({"members": [{"name": "192.0.2.2"}]})");
  const uint64_t before = plan()->version();
  std::vector<std::jthread> callers;
  const auto queue = [&](const std::string& request, const std::string& body,
                         const std::string& token) {
    callers.emplace_back([&, request, body, token] { service.Ok(request, body, token); });
    while (publisher().waiting() < callers.size()) std::this_thread::yield();
  };
  ASSERT_OK(publisher().Edit(kUpkeepTurn, "test", [&](Database&, const Plan&) {
    for (int i = 0; i < 5; ++i) queue("POST /v1/zones/shop/purge", R"({"everything": true})", shop);
    queue("POST /v1/zones/blog/purge", R"({"everything": true})", blog);
    queue("PUT /v1/drains/FRA", "", kAdminToken);
    return std::vector<OriginId>();
  }));
  callers.clear();
  EXPECT_EQ(QueryInt("SELECT version FROM versions WHERE cause = 'drain FRA'"), before + 1);
  EXPECT_EQ(QueryInt("SELECT count(*) FROM audit WHERE action = 'purge' AND id < "
                     "(SELECT id FROM audit WHERE action = 'purge' AND zone = 'blog')"),
            1);
}

}  // namespace
}  // namespace uptier
