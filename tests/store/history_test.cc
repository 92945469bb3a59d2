#include "store/history.h"

#include <set>
#include <string>
#include <vector>

#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using HistoryTest = TablesTest;

TEST_F(HistoryTest, TheAuditLogIsReadByZoneAndPageNewestFirst) {
  for (const char* zone : {"Shop", "blog", "SHOP"})
    ASSERT_OK(AddAudit(*db, {.time = now, .zone = zone}));
  const std::vector<AuditEntry> entries = ListAudit(*db, {.zone = "shop"}).value();
  ASSERT_EQ(entries.size(), 2);
  EXPECT_EQ(entries[0].zone, "SHOP");
  EXPECT_EQ(entries[0].time, now);
  EXPECT_EQ(ListAudit(*db, {.before = entries[0].id, .limit = 1}).value().at(0).zone, "blog");
}

TEST_F(HistoryTest, AZonesMovesIncludeSharedOnesOnlyOnRequest) {
  std::vector<MoveEntry> moves(250, {.zone = "blog"});  // More than one statement holds.
  moves.push_back({.zone = "shop", .ip = "192.0.2.1", .from = "FRA", .to = "SIN"});
  moves.push_back({.ip = "192.0.2.2"});
  ASSERT_OK(AddMoves(*db, moves));
  EXPECT_EQ(ListMoves(*db, {.limit = 999}).value().size(), 252);
  EXPECT_EQ(ListMoves(*db, {.zone = "shop"}).value().size(), 1);
  EXPECT_EQ(ListMoves(*db, {.zone = "shop", .shared_too = true}).value().size(), 2);
  const MoveEntry move = ListMoves(*db, {.ip = "192.0.2.1"}).value().at(0);
  EXPECT_EQ(move.from + " " + move.to, "FRA SIN");
}

TEST_F(HistoryTest, FindsTheNewestVersionThatIsNotAboveANumber) {
  const InputDigests digests = {"fleet", "ranges", "aggregate", "choices"};
  for (const uint64_t version : {2, 4})
    ASSERT_OK(AddVersion(*db, {version, now, "", digests, "state"}));
  EXPECT_FALSE(VersionAtMost(*db, 1).value().has_value());
  EXPECT_EQ(VersionAtMost(*db, 3).value()->version, 2);
  EXPECT_TRUE(VersionAtMost(*db, 2).value().value().digests == digests);
  EXPECT_EQ(BlobsOfVersions(*db).value().size(), 5);
}

TEST_F(HistoryTest, ARepeatedVersionPassesAllThatEdgesMayHold) {
  const auto repeat = [&](uint64_t highest_known, absl::Time time) {
    EXPECT_EQ(RepeatVersion(*db, {.version = 7}, highest_known, "restore of", time),
              absl::OkStatus());
    return NewestVersion(*db).value().value_or(VersionEntry()).version;
  };
  EXPECT_EQ(repeat(0, absl::UnixEpoch()), 8);
  EXPECT_EQ(repeat(40, absl::UnixEpoch()), 41);
  EXPECT_EQ(repeat(40, absl::FromUnixSeconds(5)), 5000);
}

}  // namespace
}  // namespace uptier
