// The fixtures that hold an empty store, on SQLite or on PostgreSQL as test_database.h chooses.

#pragma once

#include <memory>
#include <string>

#include "store/replicas.h"
#include "store/store.h"
#include "tests/support/matchers.h"
#include "tests/support/store/test_database.h"
#include "tests/support/test_folder.h"

namespace uptier {

class TablesTest : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string url = NewTestDatabase(); !url.empty()) {
      ASSERT_OK(BindToPostgres({scratch.path()}, url));
    }
    store = Connect();
    if (store->shared()) Elect(*store);
    db = OpenDatabase({scratch.path()}, Database::Mode::kExisting).value();
  }

  std::unique_ptr<Store> Connect() const {
    return Store::Open(scratch.path(), Database::Mode::kCreate).value();
  }

  static void Elect(Store& replica) {
    ASSERT_OK(replica.Write(RevokeLease));
    replica.set_fencing_token(replica
                                  .WriteAndGet([](Database& writer) {
                                    return TakeLease(writer, "replica", absl::Hours(1));
                                  })
                                  .value());
  }

  const Zone shop = Zone::Parse("shop").value();
  const Zone blog = Zone::Parse("blog").value();
  const absl::Time now = absl::FromUnixSeconds(1'767'225'600);
  TestFolder scratch;
  std::unique_ptr<Store> store;
  std::unique_ptr<Database> db;  // A connection beside those of `store`.
};

// For what only replicas do.
class SharedTablesTest : public TablesTest {
 protected:
  void SetUp() override {
    TablesTest::SetUp();
    if (!store->shared()) GTEST_SKIP() << "store_test_on_postgresql runs this";
  }
};

}  // namespace uptier
