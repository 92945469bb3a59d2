#include "service/origins/mirrored_purges.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class RepeatPurgesTest : public testing::Test {
 protected:
  static void PurgeUrl(NamedOrigin& origin, const std::string& path, int second) {
    origin.Purge({PurgeTarget::Kind::kUrl, "a.example", path}, absl::FromUnixSeconds(second), 1);
  }
  void Repeat() { RepeatPurges(theirs, absl::FromUnixSeconds(5), 2, ours); }

  NamedOrigin theirs = {.registration = {.hostname = "a.example"}};
  NamedOrigin ours = theirs;
};

TEST_F(RepeatPurgesTest, EachGetsASerialAboveOursAndComesOnce) {
  PurgeUrl(theirs, "/theirs", 1);
  PurgeUrl(theirs, "/theirs", 2);
  PurgeUrl(ours, "/ours", 9);
  const uint64_t stamp = ours.purges.newest();
  Repeat();
  Repeat();
  EXPECT_THAT(ours.purge_log.After(stamp), testing::SizeIs(2));
  EXPECT_EQ(ours.purges, (Purges{0, {{"/ours", stamp}, {"/theirs", stamp + 2}}}));
}

TEST_F(RepeatPurgesTest, AServiceWithNoLogIsFollowedByItsGenerations) {
  theirs.purges = {0, {{"/copied", 3}, {"/new", 4}}};
  theirs.purge_log = PurgeLog::Covering(theirs.purges);
  ours.purges = {0, {{"/copied", 3}}};
  Repeat();
  ASSERT_EQ(ours.purge_log.size(), 1);
  EXPECT_EQ(ours.purge_log.After(0)[0].key,
            PurgeTarget::ParseUrl("a.example/new").value().ToEntry().key);
  EXPECT_EQ(ours.purge_log.generation(), 0);
}

TEST_F(RepeatPurgesTest, PurgesThatAreNoLongerListedPurgeTheSite) {
  theirs.Purge(PurgeTarget::ParseTag("news").value(), absl::FromUnixSeconds(1), 1);
  theirs.purge_log.DropOldest(1);
  Repeat();
  EXPECT_GT(ours.purge_log.generation(), theirs.purges.newest());
}

}  // namespace
}  // namespace uptier
