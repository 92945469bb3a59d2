#include "probes/packed_series.h"

#include <random>
#include <tuple>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(PackedSeries, GivesBackAnyEntriesInTheirOrder) {
  const auto fields = [](const SampleSeries::Entry& e) {
    return std::tuple(e.unix_seconds, e.rtt_ms, e.pop);
  };
  std::mt19937 random(1);
  PackedSeries packed;
  SampleSeries unpacked;
  for (int turn = 0; turn < 200; ++turn) {
    SampleSeries series;
    for (size_t left = random() % 20; left > 0; --left) {
      const uint32_t times[] = {0, SampleSeries::kUntimed, static_cast<uint32_t>(random())};
      series.entries.push_back({times[random() % 3], static_cast<float>(random() % 2000) / 7 - 1,
                                static_cast<PopId>(random() % 2 == 0 ? 3 : random())});
    }
    packed.Pack(series);
    packed.Unpack(unpacked);
    ASSERT_TRUE(std::ranges::equal(series.entries, unpacked.entries, {}, fields, fields)) << turn;
  }
}

TEST(PackedSeries, ZonesAndTimingsExpireButOnlyTimingsAreSamples) {
  const Zone shop = Zone::Parse("shop").value();
  PackedSeries packed;
  packed.Pack({.zones = {{{shop}, 20}}});
  EXPECT_FALSE(packed.has_samples());
  EXPECT_EQ(packed.oldest(), 20);
  packed.Pack({.zones = {{{shop}, 20}}, .timings = {{shop, {{10, 5, 0}}}}});
  EXPECT_TRUE(packed.has_samples());
  EXPECT_EQ(packed.oldest(), 10);
  EXPECT_EQ(packed.newest(), 0);
}

}  // namespace
}  // namespace uptier
