#include "store/purges.h"

#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using PurgeRowsTest = TablesTest;

TEST_F(PurgeRowsTest, FollowTheLogAndOnlyNewOnesAreReadAgain) {
  NamedOrigin first = {.registration = {shop, "www.shop.example"}};
  for (uint64_t key = 1; key <= 250; ++key) first.AddPurge({.key = ~key, .version = key}, "", now);
  ASSERT_OK(UpdatePurgeRows(*db, {}, first));
  NamedOrigin second = first;
  second.AddPurge({.key = 7, .version = 251, .prefix_bytes = 20, .soft = true}, "", now);
  second.purge_log.DropOldest(2);
  ASSERT_OK(UpdatePurgeRows(*db, first, second));
  EXPECT_EQ(db->QueryInt("SELECT count(*) FROM purges").value(), 249);

  const auto load = [&](const NamedOrigin* earlier) {
    NamedOrigin record = second;
    record.purge_log = {0, second.purge_log.horizon()};
    EXPECT_TRUE(LoadPurgeRows(*db, earlier, record).ok());
    return record.purge_log.After(0);
  };
  EXPECT_TRUE(load(nullptr) == second.purge_log.After(0));
  ASSERT_OK(db->Run("UPDATE purges SET key = 0 WHERE version <= 250", {}));
  EXPECT_TRUE(load(&first) == second.purge_log.After(0));
}

}  // namespace
}  // namespace uptier
