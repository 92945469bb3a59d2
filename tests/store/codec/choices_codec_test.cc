#include <memory>

#include "store/codec/codec.h"
#include "tests/store/codec/held_layers.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ChoicesCodec, ChoicesFollowTheirPopsIntoAnotherInventory) {
  const OriginId ids[] = {{Ip("192.0.2.1")}, OriginId::Parse("www.shop.example", "shop").value()};
  StickyChoices choices;
  for (const OriginId& id : ids) choices[id] = {1, 0, 3, true, 77, BackendChoice::kDoubted};
  choices.contours["eu"] =
      std::make_shared<const StickyChoices>(StickyChoices{.regions = {{"lab:a", {1}}}});
  HeldLayers layers = HeldLayers().Add(choices, Inventory({{.name = "FRA"}, {.name = "SIN"}}));

  const Inventory pops({{.name = "AMS"}, {.name = "ORD"}, {.name = "SIN"}});
  const StickyChoices decoded = DecodeChoices(layers, pops).value();
  for (const OriginId& id : ids)
    EXPECT_TRUE(decoded.Of(id) == (StickyChoice{2, kNoPop, 3, true, 77, BackendChoice::kDoubted}))
        << id.ToString();
  EXPECT_TRUE(decoded.contours.at("eu")->OfRegion("lab:a") == StickyChoice{2});
  EXPECT_TRUE(decoded.regions.empty());
  layers.blobs[0][1] = "\xFF";
  EXPECT_TRUE(absl::IsDataLoss(DecodeChoices(layers, pops).status()));
}

TEST(ChoicesCodec, HubsAndDemandFollowTheirPopsToo) {
  const OriginId shop = {.hostname = "www.shop.example"};
  const auto choices_with = [&](PopId hub, PopId upper_tier) {
    return StickyChoices{
        .hubs = {{upper_tier, {{hub, {hub, kNoPop, 2}}}}},
        .demand = {{{hub, 5}}, {{shop, 7}}, {{shop, {{hub, {300, 4}}}}}, {upper_tier}}};
  };
  const HeldLayers layers =
      HeldLayers().Add(choices_with(0, 1), Inventory({{.name = "FRA"}, {.name = "SIN"}}));
  const StickyChoices decoded =
      DecodeChoices(layers, Inventory({{.name = "AMS"}, {.name = "FRA"}, {.name = "SIN"}})).value();
  EXPECT_TRUE(decoded.hubs == choices_with(1, 2).hubs);
  EXPECT_TRUE(decoded.demand == choices_with(1, 2).demand);
}

TEST(ChoicesCodec, ALaterLayerHasOnlyTheAddressesThatChangedInAnyContour) {
  const Inventory pops({{.name = "FRA"}, {.name = "SIN"}});
  StickyChoices before = {.regions = {{"lab:a", {1}}}};
  for (uint32_t ip = 1; ip <= 50'001; ++ip) before.addresses[IpAddress::V4(ip)] = {0};
  before.contours["eu"] =
      std::make_shared<const StickyChoices>(StickyChoices{{{IpAddress::V4(3), {1}}}});
  StickyChoices after = before;
  after.addresses.erase(IpAddress::V4(1));
  after.addresses[IpAddress::V4(2)] = {1};
  after.contours["eu"] =
      std::make_shared<const StickyChoices>(StickyChoices{{{IpAddress::V4(4), {1}}}});
  EXPECT_TRUE(AreAlikeButForAddresses(before, after));
  after.regions.clear();
  EXPECT_FALSE(AreAlikeButForAddresses(before, after));

  const std::vector<IpAddress> changed = ChangedAddresses(before, after);
  EXPECT_EQ(changed.size(), 4);
  const StickyChoices read =
      DecodeChoices(HeldLayers().Add(before, pops).Add(after, pops, changed), pops).value();
  EXPECT_THAT(ChangedAddresses(read, after), testing::IsEmpty());
  EXPECT_TRUE(read.regions.empty());
}

}  // namespace
}  // namespace uptier
