#include "store/codec/codec.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Codec, AnInventoryKeepsEveryField) {
  const Inventory pops = DecodeInventory(Encode(Inventory({{"A", Location(1, 2), 3, "hall", "eu",
                                                            64500, "Berlin", "DE", false, 0.0},
                                                           {.name = "B"}})))
                             .value();
  const Pop& a = pops[0];
  EXPECT_EQ(
      absl::StrCat(a.location.value().longitude(), " ", a.tier, " ", a.facility, " ", a.contour,
                   " ", a.asn, " ", a.city, " ", a.country, " ", a.capacity.value_or(-1)),
      "2 3 hall eu 64500 Berlin DE 0");
  EXPECT_FALSE(a.ipv6);
  EXPECT_FALSE(pops[1].location || pops[1].capacity);
}

TEST(Codec, RangesKeepTheirRegionsInALargerCatalogue) {
  const RangeTable stored(
      Catalogue().With({{.name = "lab:b", .city = "Stored"}, {.name = "lab:c"}}),
      {{IpPrefix::Parse("192.0.2.0/24").value(), "lab", 0, 1},
       {IpPrefix::Parse("2001:db8::/32").value(), "lab"}});
  const RangeTable ranges =
      DecodeRanges(Encode(stored), Catalogue().With({{.name = "lab:a"}, {.name = "lab:b"}}))
          .value();
  const Range& range = *ranges.Find(Ip("192.0.2.1"));
  EXPECT_EQ(ranges.catalogue().size(), 3);
  EXPECT_EQ(ranges.catalogue()[range.region].city, "Stored");
  EXPECT_EQ(ranges.catalogue().NameOf(range.parent_region), "lab:c");
  EXPECT_TRUE(ranges.Find(Ip("2001:db8::1"))->front_door());
}

TEST(Codec, TheOperatorStateKeepsEveryField) {
  const OperatorState state = {.region_pins = {{"lab:a", {"ORD"}}},
                               .drained = {"HKG"},
                               .deployment = {.sealed_contours = {"eu"}},
                               .health = {.alarmed = {"eu"}, .unreached = {"fra"}},
                               .frozen = true};
  EXPECT_TRUE(DecodeOperatorState(Encode(state)).value() == state);
}

TEST(Codec, ADamagedBlobIsDataLoss) {
  for (const Blob& blob : {Blob(), Blob(1, "\xFF"), Blob(2)}) {
    EXPECT_TRUE(absl::IsDataLoss(DecodeInventory(blob).status()));
    EXPECT_TRUE(absl::IsDataLoss(DecodeRanges(blob, {}).status()));
    EXPECT_TRUE(absl::IsDataLoss(DecodeOperatorState(blob).status()));
  }
}

}  // namespace
}  // namespace uptier
