#include "model/named_origin.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/matchers.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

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

TEST(Registry, CountsEachZonesPurgesAndKnowsItsLongestLog) {
  Registry registry;
  for (const auto& [hostname, purges] : {std::pair("a.example", 2), {"b.example", 5}}) {
    NamedOrigin origin = ShopOrigin({{"192.0.2.1"}}, hostname);
    for (int i = 0; i < purges; ++i) origin.AddPurge({}, "", absl::UnixEpoch());
    registry.Put(origin);
    registry.Put(origin);
  }
  EXPECT_EQ(registry.PurgesIn(ShopZone()), 7);
  EXPECT_EQ(registry.MostPurgedIn(ShopZone()).registration.hostname, "b.example");
  registry.Erase("b.example");
  EXPECT_EQ(registry.PurgesIn(ShopZone()), 2);
  EXPECT_EQ(registry.MostPurgedIn(ShopZone()).registration.hostname, "a.example");
}

}  // namespace
}  // namespace uptier
