#include "store/pruning.h"

#include "store/blobs.h"
#include "store/history.h"
#include "store/origins.h"
#include "store/pins.h"
#include "tests/store/tables_fixture.h"

namespace uptier {
namespace {

class PruningTest : public TablesTest {
 protected:
  // Adds a version for each letter, with measurements of 10,000 bytes that the letter stands for.
  void AddRounds(string_view letters) {
    uint64_t version = 0;
    for (const char letter : letters) {
      const std::string digest = PutBlob(*store, {std::string(10'000, letter)}).value();
      ASSERT_OK(AddVersion(*db, {.version = ++version, .digests = {.aggregate = digest}}));
    }
  }

  uint64_t OldestVersion() { return ListVersions(*db, {}).value().back().version; }
  int64_t Rows(string_view table) {
    return db->QueryInt(absl::StrCat("SELECT count(*) FROM ", table)).value();
  }
};

TEST_F(PruningTest, KeepsEveryVersionOfTheNewestRounds) {
  AddRounds("aabbc");
  ASSERT_OK(Prune(*store, {.rounds = 2, .bytes = INT64_MAX}, now));
  EXPECT_EQ(OldestVersion(), 3);
}

TEST_F(PruningTest, KeepsWhatFitsTheBudgetAndAlwaysTheNewestVersion) {
  AddRounds("aabbc");
  ASSERT_OK(Prune(*store, {.rounds = 96, .bytes = 25'000}, now));
  EXPECT_EQ(OldestVersion(), 3);
  ASSERT_OK(Prune(*store, {.rounds = 96, .bytes = 1}, now));
  EXPECT_EQ(OldestVersion(), 5);
}

TEST_F(PruningTest, KeepsThePinsOfEveryVersionThatStays) {
  AddRounds("abcd");
  const OriginId origin = {Ip("192.0.2.1")};
  for (const auto& [version, pop] : {std::pair(1, "FRA"), {2, "ORD"}, {4, "SIN"}})
    ASSERT_OK(SetPin(*db, origin, {pop}, version));
  ASSERT_OK(Prune(*store, {.rounds = 2, .bytes = INT64_MAX}, now));
  EXPECT_EQ(LoadPins(*db, 3).value().Of(origin).primary, "ORD");
  EXPECT_EQ(Rows("pins"), 2);
}

TEST_F(PruningTest, NoTableGrowsForEver) {
  AddRounds("a");
  ASSERT_OK(AddMoves(*db, std::vector<MoveEntry>(5)));
  for (const char* action : {"drain", "purge", "purge"})
    ASSERT_OK(AddAudit(*db, {.time = now, .action = action}));
  ASSERT_OK(RetireOrigin(*db, {{{shop, "www.shop.example"}}}, now));
  const Retention retention = {.rounds = 1, .bytes = 1, .moves = 2, .audit_entries = 1};
  const auto rows = [&] {
    return std::vector{Rows("moves"), Rows("audit"), Rows("deleted_origins"),
                       Rows("retired_hostnames")};
  };
  ASSERT_OK(Prune(*store, retention, now));
  EXPECT_THAT(rows(), testing::ElementsAre(2, 2, 1, 1));
  ASSERT_OK(Prune(*store, retention, now + 2 * retention.longest));
  EXPECT_THAT(rows(), testing::ElementsAre(2, 1, 0, 0));
}

}  // namespace
}  // namespace uptier
