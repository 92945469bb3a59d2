#include "service/planning/publisher.h"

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
    return publisher().EditZone(origin.zone, "test", [&](Database& db, const Plan&) {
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

TEST_F(PublisherTest, AnEditOrReplacementThatFailsLeavesNothingBehind) {
  const uint64_t before = plan()->version();
  EXPECT_ERROR(Hint(BadInput("refused")), "refused");
  const PlanInputs inputs = *publisher().inputs();
  EXPECT_ERROR(
      publisher().Replace(inputs, inputs, "test", [](Database&) { return BadInput("refused"); }),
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

}  // namespace
}  // namespace uptier
