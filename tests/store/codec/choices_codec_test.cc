#include <memory>

#include "store/codec/codec.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ChoicesCodec, ChoicesFollowTheirPopsIntoAnotherInventory) {
  const OriginId ids[] = {{Ip("192.0.2.1")}, OriginId::Parse("www.shop.example", "shop").value()};
  StickyChoices choices;
  for (const OriginId& id : ids) choices[id] = {1, 0, 3, true, 77, BackendChoice::kDoubted};
  choices.contours["eu"] =
      std::make_shared<const StickyChoices>(StickyChoices{.regions = {{"lab:a", {1}}}});
  const Blob blob = Encode(choices, Inventory({{.name = "FRA"}, {.name = "SIN"}}));

  const Inventory pops({{.name = "AMS"}, {.name = "ORD"}, {.name = "SIN"}});
  const StickyChoices decoded = DecodeChoices(blob, pops).value();
  for (const OriginId& id : ids)
    EXPECT_TRUE(decoded.Of(id) == (StickyChoice{2, kNoPop, 3, true, 77, BackendChoice::kDoubted}))
        << id.ToString();
  EXPECT_TRUE(decoded.contours.at("eu")->OfRegion("lab:a") == StickyChoice{2});
  EXPECT_TRUE(decoded.regions.empty());
  EXPECT_TRUE(absl::IsDataLoss(DecodeChoices({blob[0], "\xFF"}, pops).status()));
}

TEST(ChoicesCodec, HubsAndDemandFollowTheirPopsToo) {
  const OriginId shop = {.hostname = "www.shop.example"};
  const auto choices_with = [&](PopId hub, PopId upper_tier) {
    return StickyChoices{
        .hubs = {{upper_tier, {{hub, {hub, kNoPop, 2}}}}},
        .demand = {{{hub, 5}}, {{shop, 7}}, {{shop, {{hub, {300, 4}}}}}, {upper_tier}}};
  };
  const Blob blob = Encode(choices_with(0, 1), Inventory({{.name = "FRA"}, {.name = "SIN"}}));
  const StickyChoices decoded =
      DecodeChoices(blob, Inventory({{.name = "AMS"}, {.name = "FRA"}, {.name = "SIN"}})).value();
  EXPECT_TRUE(decoded.hubs == choices_with(1, 2).hubs);
  EXPECT_TRUE(decoded.demand == choices_with(1, 2).demand);
}

TEST(ChoicesCodec, ManyChoicesMakeTheSamePartsInAnyOrder) {
  constexpr uint32_t kFirst = 0xC6120000;  // 198.18.0.0
  constexpr uint32_t kCount = 50'001;
  StickyChoices rising;
  StickyChoices falling;
  for (uint32_t i = 0; i < kCount; ++i) {
    rising.addresses[IpAddress::V4(kFirst + i)] = {0};
    falling.addresses[IpAddress::V4(kFirst + kCount - 1 - i)] = {0};
  }
  const Inventory pops({{.name = "FRA"}});
  const Blob blob = Encode(rising, pops);
  EXPECT_GT(blob.size(), 2);
  EXPECT_TRUE(blob == Encode(falling, pops));
  EXPECT_EQ(DecodeChoices(blob, pops).value().addresses.size(), kCount);
}

}  // namespace
}  // namespace uptier
