#include "service/api/watch.h"

#include "service/origins/origin_editor.h"
#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

using WatchApi = ExampleServiceTest;

TEST_F(WatchApi, ASnapshotIsFollowedByWhatChanged) {
  const auto chunks =
      Watch("{}",
            {[&] { SetHint("blog", "::7", "ap-southeast-1"); },
             [&] { service.Ok("DELETE /client/v4/zones/blog/origin/cloud_regions/::7"); }},
            As(Role::kPop, "SYD"));
  ASSERT_THAT(chunks, SizeIs(3));
  EXPECT_TRUE(chunks[0].snapshot());
  EXPECT_FALSE(chunks[1].snapshot());
  ASSERT_EQ(chunks[1].origins_size(), 1);
  EXPECT_THAT(chunks[1].origins(0).route(), ElementsAre("SIN", "HKG", "origin"));
  EXPECT_THAT(chunks[2].removed_ids(), ElementsAre(chunks[1].origins(0).id()));
  EXPECT_EQ(chunks[2].plan_version(), Version());
}

TEST_F(WatchApi, AReaderResumesOnlyFromAVersionOfThisState) {
  const v1::WatchResponse first = Watch("{}").at(0);
  SetHint("blog", "::7", "us-east-1");
  const auto resume = [&](uint64_t version, string_view state_id) {
    return Watch(absl::Substitute(R"({"since_version": $0, "state_id": "$1"})", version, state_id))
        .at(0);
  };
  EXPECT_EQ(resume(first.plan_version(), first.state_id()).origins_size(), 1);
  EXPECT_TRUE(resume(first.plan_version(), "another").snapshot());
  EXPECT_TRUE(resume(Version() + 1, first.state_id()).snapshot());
}

TEST_F(WatchApi, ALargeSnapshotComesInChunks) {
  std::string hints = "zone,origin_ip,vendor,region\n";
  for (int i = 1; i <= 1000; ++i) absl::StrAppend(&hints, "big,2001:db8::", i, ",aws,us-east-1\n");
  service.config.files.hints = service.Write("hints.csv", hints);
  ASSERT_OK(service.Reload());
  const auto chunks = Watch("{}");
  ASSERT_THAT(chunks, SizeIs(2));
  EXPECT_EQ(chunks[0].origins_size(), 1000);
  EXPECT_TRUE(chunks[1].snapshot());
}

TEST_F(WatchApi, SitesGoOnlyToThoseWhoAskAndTheFleetOnlyWhenItChanges) {
  ASSERT_EQ(Register("shop", kShop, "192.0.2.7").status, 200);
  const v1::WatchResponse plain = Watch(R"({"pop": "FRA"})").at(0);
  EXPECT_EQ(plain.sites_size(), 0);
  for (const v1::Origin& origin : plain.origins()) EXPECT_EQ(origin.hostname(), "");

  const auto chunks = Watch(R"({"pop": "FRA", "sites": true, "skip_addresses": true})",
                            {[&] { service.Ok("DELETE /v1/zones/shop/origins/www.shop.example"); },
                             [&] { service.Ok("POST /v1/nodes?pop=FRA&ip=198.51.100.1"); }});
  ASSERT_THAT(chunks, SizeIs(3));
  EXPECT_EQ(chunks[0].origins_size(), 0);
  EXPECT_EQ(chunks[0].sites().at(0).hostname(), kShop);
  EXPECT_TRUE(chunks[0].has_fleet());
  EXPECT_THAT(chunks[1].removed_hostnames(), ElementsAre(kShop));
  EXPECT_FALSE(chunks[1].has_fleet());
  EXPECT_EQ(chunks[2].fleet().nodes_size(), 1);
}

TEST_F(WatchApi, ANodesDrainSendsNoSiteAndOnlyThoseWhoAskGetJustItsState) {
  ASSERT_EQ(Register("shop", kShop, "192.0.2.7").status, 200);
  service.Ok("POST /v1/nodes?pop=FRA&ip=198.51.100.1&node=a");
  service.Ok("POST /v1/nodes?pop=FRA&ip=198.51.100.2&node=b");
  const auto chunks = Watch(R"({"pop": "FRA", "sites": true, "fleet_states": true})",
                            {[&] { service.Ok("PUT /v1/nodes/b/drain"); },
                             [&] { service.Ok("POST /v1/nodes?pop=FRA&ip=198.51.100.3"); }});
  ASSERT_THAT(chunks, SizeIs(3));
  EXPECT_FALSE(chunks[0].fleet().states_only());
  EXPECT_TRUE(chunks[1].fleet().states_only());
  ASSERT_EQ(chunks[1].fleet().nodes_size(), 1);
  EXPECT_EQ(chunks[1].fleet().nodes(0).name(), "b");
  EXPECT_FALSE(chunks[2].fleet().states_only());
  EXPECT_EQ(chunks[2].fleet().nodes_size(), 3);
  EXPECT_EQ(chunks[1].sites_size() + chunks[2].sites_size(), 0);

  const auto released =
      Watch(R"({"pop": "FRA", "sites": true})", {[&] { service.Ok("PUT /v1/nodes/a/drain"); }});
  EXPECT_EQ(released.at(1).fleet().nodes_size(), 3);
}

TEST_F(WatchApi, AZoneMayNotWatch) {
  api::SharedUpdates updates(service.parts());
  EXPECT_TRUE(
      absl::IsPermissionDenied(api::Watcher::Open(updates, As(Role::kZone, "blog"), {}).status()));
}

TEST_F(WatchApi, WatchersInOneStateShareTheBytesOfAnUpdate) {
  api::SharedUpdates updates(service.parts());
  const auto open = [&](const char* pop) {
    return api::Watcher::Open(updates, As(Role::kPop, pop), {}).value();
  };
  api::Watcher first = open("SYD");
  const auto snapshot = first.Next().value();
  updates.Forget();
  api::Watcher late = open("SYD");
  EXPECT_NE(late.Next().value(), snapshot);
  api::Watcher elsewhere = open("FRA");
  EXPECT_NE(*elsewhere.Next().value(), *snapshot);

  SetHint("blog", "::7", "ap-southeast-1");
  const auto delta = first.Next().value();
  EXPECT_EQ(late.Next().value(), delta);
  EXPECT_NE(elsewhere.Next().value(), delta);
  EXPECT_FALSE(late.IsBehind());
}

TEST_F(WatchApi, ASiteWithAFullPurgeLogHasAChunkToItself) {
  for (const char* hostname : {"a.example", "b.example", "c.example"})
    ASSERT_EQ(Register("shop", hostname, "192.0.2.7").status, 200);
  const std::vector<PurgeTarget> prefixes(
      PurgeLog::kMaxEntriesPerZone,
      {PurgeTarget::Kind::kPrefix, "b.example", "/" + std::string(200, 'a'), /*soft=*/true});
  ASSERT_OK(EditOrigins(static_cast<const api::OriginParts&>(service.parts()).publisher,
                        {kUpkeepTurn, "a test", "tester", absl::Now()}, [&](OriginEditor& editor) {
                          return editor.Purge(OriginId::Parse("b.example", "shop").value(),
                                              prefixes);
                        }));
  const auto chunks = Watch(R"({"sites": true, "skip_addresses": true, "purge_logs": true})");
  ASSERT_THAT(chunks, SizeIs(3));
  EXPECT_EQ(chunks[1].sites(0).purge_log().purges_size(), PurgeLog::kMaxEntriesPerZone);
  EXPECT_LT(chunks[1].ByteSizeLong(), 4'000'000);
}

}  // namespace
}  // namespace uptier
