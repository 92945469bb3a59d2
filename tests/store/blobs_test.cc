#include "store/blobs.h"

#include <memory>
#include <string>

#include "store/history.h"
#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using BlobsTest = TablesTest;

TEST_F(BlobsTest, AreCheckedAndSwept) {
  const Blob blob = {"", std::string("a\0b", 3)};
  const std::string kept = PutBlob(*store, blob).value();
  const std::string swept = PutBlob(*store, {"other"}).value();
  ASSERT_OK(SweepBlobs(*store, {kept}));
  EXPECT_EQ(GetBlob(*store, kept).value(), blob);
  EXPECT_ERROR(GetBlob(*store, swept), "damaged");
  ASSERT_OK(CheckBlob(*db, kept));
  EXPECT_TRUE(absl::IsAborted(CheckBlob(*db, swept)));
  ASSERT_OK(db->Run("UPDATE blobs SET data = 'x'", {}));
  EXPECT_ERROR(GetBlob(*store, kept), "damaged");
  EXPECT_TRUE(absl::IsDataLoss(GetBlob(*store, kept).status()));
}

TEST_F(BlobsTest, ASweepSparesWhatAVersionNames) {
  const Blob blob = {"first", "second"};
  const std::string digest = PutBlob(*store, blob).value();
  ASSERT_OK(AddVersion(*db, {.version = 1, .operator_state = digest}));
  ASSERT_OK(SweepBlobs(*store, {}));
  EXPECT_EQ(GetBlob(*store, digest).value(), blob);
}

TEST_F(SharedTablesTest, ADeposedLeaderSweepsNothing) {
  const std::unique_ptr<Store> successor = Connect();
  Elect(*successor);
  const std::string window = PutBlob(*successor, {"the successor's"}).value();
  EXPECT_ERROR(SweepBlobs(*store, {}), "only the leader");
  ASSERT_OK(GetBlob(*successor, window).status());
}

}  // namespace
}  // namespace uptier
