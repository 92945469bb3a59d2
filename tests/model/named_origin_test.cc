#include "model/named_origin.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

TEST(Purges, NeverReuseAGenerationAndStayBounded) {
  Purges purges;
  uint64_t newest = 0;
  for (size_t i = 0; i < 2 * Purges::kMaxUrls; ++i) {
    const std::string target = absl::StrCat("/", i);
    purges.PurgeUrl(target, absl::FromUnixSeconds(i % 2 == 0 ? 5000 : 10));
    const uint64_t generation = purges.urls.contains(target) ? purges.urls[target] : purges.all;
    ASSERT_GT(generation, std::exchange(newest, generation));
    ASSERT_LE(purges.urls.size(), Purges::kMaxUrls);
  }
}

TEST(Purges, AMergeKeepsTheNewerGenerationAndDropsUrlsThatAWholePurgeCovers) {
  Purges purges = {1, {{"/old", 2}, {"/both", 9}}};
  purges.Merge({5, {{"/both", 7}, {"/new", 8}}});
  EXPECT_EQ(purges, (Purges{5, {{"/both", 9}, {"/new", 8}}}));
  purges.PurgeAll(absl::UnixEpoch());
  EXPECT_EQ(purges, Purges{10});
}

std::string NamedOriginServers(const NamedOrigin& origin, const std::string& contour = "") {
  return absl::StrJoin(origin.ServersFor(contour), " ", [](std::string* out, const Server& server) {
    absl::StrAppend(out, server.address.ToString(), "*", server.weight);
  });
}

TEST(NamedOrigin, ANamesWeightIsSharedAmongItsAddresses) {
  NamedOrigin origin = ShopOrigin({{"192.0.2.1"}, {"back.example", 0, 3}});
  EXPECT_EQ(NamedOriginServers(origin), "192.0.2.1*1");
  origin.resolved["back.example"] = {Ip("192.0.2.2"), Ip("192.0.2.3")};
  EXPECT_EQ(NamedOriginServers(origin), "192.0.2.1*1 192.0.2.2*1.5 192.0.2.3*1.5");
}

TEST(NamedOrigin, AContourUsesItsOwnCopyWhetherOrNotTheRestAreOnTheStandby) {
  NamedOrigin origin = ShopOrigin(
      {{"192.0.2.1"}, {"192.0.2.2", 0, 1, kStandbyGroup}, {"192.0.2.3", 0, 1, {"isle"}}});
  EXPECT_EQ(NamedOriginServers(origin, "other"), "192.0.2.1*1");
  origin.on_standby = true;
  EXPECT_EQ(NamedOriginServers(origin, "other"), "192.0.2.2*1");
  EXPECT_EQ(NamedOriginServers(origin, "isle"), "192.0.2.3*1");
}

TEST(NamedOrigin, OutgoingServersServeOnlyWhileEveryNewOneIsUnproven) {
  NamedOrigin origin = ShopOrigin({{"192.0.2.1"}, {"192.0.2.2"}});
  origin.outgoing = {{"192.0.2.9", 443}};
  origin.unproven = {"192.0.2.1:443"};
  EXPECT_EQ(NamedOriginServers(origin), "192.0.2.2*1");
  origin.unproven.insert("192.0.2.2:443");
  ASSERT_EQ(NamedOriginServers(origin), "192.0.2.9*1");
  EXPECT_EQ(origin.MemberOf(origin.ServersFor("")[0]).name, "192.0.2.9");
}

TEST(Registry, KeepsACopyAsItWasAndHidesAZonesOriginsFromAnother) {
  const Zone blog = Zone::Parse("blog").value();
  Registry registry;
  registry.Put({{blog, "b.example"}});
  registry.Put({{ShopZone(), "old.example"}});
  const Registry before = registry;
  registry.Erase("old.example");
  for (const char* hostname : {"c.example", "a.example"}) registry.Put({{ShopZone(), hostname}});
  for (const char* hostname : {"a.example", "b.example", "c.example"})
    EXPECT_NE(registry.Find({.hostname = hostname}), nullptr) << hostname;
  EXPECT_EQ(registry.Find({.hostname = "old.example"}), nullptr);
  EXPECT_NE(before.Find({.hostname = "old.example"}), nullptr);
  EXPECT_EQ(registry.Find({.zone = blog, .hostname = "a.example"}), nullptr);
  EXPECT_EQ(registry.IdsIn(ShopZone()).size(), 2);
  EXPECT_EQ(registry.IdsIn({}).size(), 3);
}

TEST(Registry, ItsIndexesFollowAReplacedOrigin) {
  Registry registry;
  registry.Put(ShopOrigin({{"192.0.2.1"}, {.name = "192.0.2.2", .group = kStandbyGroup}}));
  EXPECT_EQ(std::ranges::distance(registry.checked()), 1);
  EXPECT_TRUE(registry.HasServerAt(Ip("192.0.2.2")));
  registry.Put(ShopOrigin({{"192.0.2.3"}}));
  EXPECT_TRUE(registry.checked().empty());
  EXPECT_FALSE(registry.HasServerAt(Ip("192.0.2.2")));
  EXPECT_EQ(registry.IdsAt(Ip("192.0.2.3"), ShopZone()).size(), 1);
  EXPECT_EQ(registry.IdsAt(Ip("192.0.2.3"), Zone::Parse("blog").value()).size(), 0);
}

}  // namespace
}  // namespace uptier
