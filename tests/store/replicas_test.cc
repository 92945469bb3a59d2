#include "store/replicas.h"

#include <optional>
#include <string>
#include <vector>

#include "base/os/digest.h"
#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using ReplicasTest = TablesTest;

TEST_F(SharedTablesTest, ALeaseHasOneHolderAndEachGetsAHigherToken) {
  const int64_t first = ReadLease(*db).value().token;
  EXPECT_EQ(TakeLease(*db, "next", absl::Hours(1)).value(), 0);
  EXPECT_TRUE(RenewLease(*db, first, absl::ZeroDuration()).value());
  EXPECT_FALSE(ReadLease(*db).value().live);
  EXPECT_GT(TakeLease(*db, "next", absl::Hours(1)).value(), first);
  EXPECT_FALSE(RenewLease(*db, first, absl::Hours(1)).value());
  EXPECT_EQ(ReadLease(*db).value().holder, "next");
}

TEST_F(ReplicasTest, AGapInTheChangesMeansEverything) {
  const OriginId origin = {Ip("192.0.2.1"), shop};
  ASSERT_OK(AddChanges(*db, 2, /*new_inputs=*/false, {&origin, 1}));
  const auto since = [&](uint64_t version) { return ChangesBetween(*db, version, 2).value(); };
  EXPECT_TRUE(since(1).edited == std::vector{origin});
  EXPECT_FALSE(since(1).new_inputs);
  EXPECT_FALSE(since(0).edited.has_value());
}

TEST_F(ReplicasTest, AReplicaReceivesOthersNewMessagesOnce) {
  std::optional<int64_t> cursor;
  const auto receive = [&] {
    const std::vector<RelayMessage> messages = ReceiveRelayMessages(*db, "a", cursor).value();
    std::string bodies;
    for (const RelayMessage& message : messages) bodies += message.body;
    return bodies;
  };
  ASSERT_OK(SendRelayMessages(*db, "b", {{"kind", "old"}}));
  EXPECT_EQ(receive(), "");
  ASSERT_OK(SendRelayMessages(*db, "a", {{"kind", "own"}}));
  ASSERT_OK(SendRelayMessages(*db, "b", {{"kind", "1"}, {"kind", "2"}}));
  EXPECT_EQ(receive(), "12");
  EXPECT_EQ(receive(), "");
}

TEST_F(ReplicasTest, SamplesWaitWhileThereIsRoomAndNoneIsMissedAfterADeletion) {
  int64_t cursor = 0;
  std::vector<Blob> batches;
  const auto keep = [&](const Blob& batch) {
    batches.push_back(batch);
    return absl::OkStatus();
  };
  EXPECT_TRUE(AddSamples(*db, {"a", "b"}, 10, {}, 10).value());
  EXPECT_FALSE(AddSamples(*db, {"refused"}, 1, {}, 10).value());
  ASSERT_OK(ForEachSampleBatch(*db, cursor, keep));
  ASSERT_OK(DeleteSamplesThrough(*db, cursor));
  EXPECT_TRUE(AddSamples(*db, {"c"}, 1, {}, 10).value());
  ASSERT_OK(ForEachSampleBatch(*db, cursor, keep));
  EXPECT_EQ(batches, (std::vector<Blob>{Blob({"a", "b"}), Blob({"c"})}));
}

TEST_F(ReplicasTest, AFeedFileIsListedWithTheDigestOfItsLatestContents) {
  for (const char* bytes : {"old", "new"}) ASSERT_OK(PutFeedFile(*db, "aws.json", bytes));
  EXPECT_EQ(ListFeedFiles(*db).value().at("aws.json"), Sha256("new"));
  EXPECT_EQ(GetFeedFile(*db, "aws.json").value(), "new");
  EXPECT_EQ(GetFeedFile(*db, "gcp.json").value(), "");
}

}  // namespace
}  // namespace uptier
