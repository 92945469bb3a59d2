#include "store/codec/codec.h"
#include "tests/store/codec/held_layers.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

class ProbeCodecTest : public testing::Test {
 protected:
  ProbeCodecTest() {
    for (const auto& [pop, ms] : {std::pair("FRA", 1.0F), {"ORD", 2}, {"SIN", 0}})
      window.Add({before.Find(pop), address, ms, now, 9, shop});
    window.Add({before.Find("SIN"), before.Find("ORD"), 200, now});
    window.Add({before.Find("SIN"), before.Find("FRA"), 1, now});
    window.TakeInWaiting();
  }

  void ExpectAllButFra(const Aggregate& probes) const {
    const ProbedAddress& probed = probes.addresses.at(0);
    EXPECT_EQ(probed.address, address);
    ASSERT_EQ(probed.summaries.size(), 2);
    EXPECT_EQ(FindSummary(probed.summaries.Unpack(), after.Find("ORD"))->typical_ms, 2);
    EXPECT_EQ(probed.summaries.Unpack()[1].loss, 1);
    EXPECT_EQ(probed.summaries.Unpack()[1].age(), absl::Minutes(1));
    EXPECT_TRUE(probed.zones.ToVector().at(0).timed);
    EXPECT_EQ(probed.timings.ToVector().at(0).summaries.at(0).typical_ms, 9);
    EXPECT_EQ(probes.Between(after.Find("SIN"), after.Find("ORD"))->least_ms, 200);
    EXPECT_TRUE(probes.Between(after.Find("SIN"), after.Find("AMS")) == nullptr);
  }

  const Inventory before{{{.name = "FRA"}, {.name = "ORD"}, {.name = "SIN"}}};
  const Inventory after{{{.name = "AMS"}, {.name = "BOM"}, {.name = "ord"}, {.name = "SIN"}}};
  const IpAddress address = Ip("2001:db8::1");
  const Zone shop = Zone::Parse("shop").value();
  const absl::Time now = absl::FromUnixSeconds(1'767'225'600);
  SampleWindow window;
};

TEST_F(ProbeCodecTest, AnAggregateOutlivesItsInventory) {
  HeldLayers layers = HeldLayers().Add(window.Summarize(now + absl::Minutes(1)), before);
  ExpectAllButFra(DecodeAggregate(layers, after).value());
  layers.blobs[0][1] = "\xFF";
  EXPECT_ERROR(DecodeAggregate(layers, after), "damaged");
}

TEST_F(ProbeCodecTest, EveryFigureIsKept) {
  const std::vector<ProbeSummary> summaries = {{1, 2, 0.5, 3, 4, 5, 6, 7, 8, 9, 10}};
  const Aggregate probes = {
      {{address, summaries, {{shop, true}}, {{shop, summaries, 11}}, 12}}, {}, 13};
  const Aggregate read = DecodeAggregate(HeldLayers().Add(probes, before), before).value();
  EXPECT_TRUE(read.addresses == probes.addresses);
  EXPECT_EQ(read.now, 13);
}

TEST_F(ProbeCodecTest, LaterLayersAddReplaceAndRemoveAddresses) {
  const auto aggregate = [](std::initializer_list<std::pair<uint32_t, float>> least_ms) {
    Aggregate probes;
    for (const auto& [ip, ms] : least_ms)
      probes.addresses.push_back({IpAddress::V4(ip), {{.pop = 0, .least_ms = ms}}});
    return probes;
  };
  const Aggregate rounds[] = {aggregate({{2, 1}, {3, 1}, {5, 1}}),
                              aggregate({{1, 1}, {2, 9}, {5, 1}}),
                              aggregate({{1, 7}, {3, 4}, {5, 1}, {6, 1}})};
  EXPECT_EQ(ChangedAddresses(rounds[0], rounds[1]).size(), 3);
  HeldLayers all = HeldLayers().Add(rounds[0], before);
  for (const int round : {1, 2}) {
    const std::vector<IpAddress> changed = ChangedAddresses(rounds[round - 1], rounds[round]);
    EXPECT_TRUE(SayTheSame(DecodeAggregate(all.Add(rounds[round], before, changed), before).value(),
                           rounds[round]));
    EXPECT_TRUE(SayTheSame(
        DecodeAggregate(HeldLayers().Add(rounds[round], before, changed), before, rounds[round - 1])
            .value(),
        rounds[round]));
  }
}

TEST_F(ProbeCodecTest, ALargeWindowTakesSeveralLayers) {
  for (uint32_t ip = 1; ip <= 40'000; ++ip) window.Add({0, IpAddress::V4(ip), 1, now});
  const Aggregate probes = window.Summarize(now);
  const HeldLayers layers = HeldLayers().Add(window, before);
  EXPECT_GT(layers.blobs.size(), 1);
  EXPECT_TRUE(SayTheSame(DecodeWindow(layers, before)->Summarize(now), probes));
}

TEST_F(ProbeCodecTest, AWindowOutlivesItsInventory) {
  ExpectAllButFra(Renumber(window, before, after).Summarize(now + absl::Minutes(1)));
}

TEST_F(ProbeCodecTest, AWindowIsNotTakenForAnAggregateNorTheReverse) {
  EXPECT_TRUE(absl::IsDataLoss(DecodeAggregate(HeldLayers().Add(window, before), before).status()));
  EXPECT_TRUE(absl::IsDataLoss(
      DecodeWindow(HeldLayers().Add(window.Summarize(now), before), before).status()));
}

}  // namespace
}  // namespace uptier
