
#include <array>

#include "store/codec/codec.h"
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
  }

  void ExpectAllButFra(const Aggregate& probes) const {
    const ProbedAddress& probed = probes.addresses.at(0);
    EXPECT_EQ(probed.address, address);
    ASSERT_EQ(probed.summaries.size(), 2);
    EXPECT_EQ(FindSummary(probed.summaries, after.Find("ORD"))->typical_ms, 2);
    EXPECT_EQ(probed.summaries[1].loss, 1);
    EXPECT_EQ(probed.summaries[1].age(), absl::Minutes(1));
    EXPECT_TRUE(probed.zones.at(0).timed);
    EXPECT_EQ(probed.timings.at(0).summaries.at(0).typical_ms, 9);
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
  const Blob blob = Encode(window.Summarize(now + absl::Minutes(1)), before);
  ExpectAllButFra(DecodeAggregate(blob, after).value());
  EXPECT_ERROR(DecodeAggregate({blob[0], "\xFF"}, after), "damaged");
}

TEST_F(ProbeCodecTest, TheFiguresOfSeveralRoundsAreKept) {
  Aggregate probes = window.Summarize(now);
  ProbeSummary& stored = probes.addresses.at(0).summaries.at(1);
  stored.set_aside_ms = 1;
  stored.mean_round_ms = 2;
  stored.worst_round_ms = 3;
  probes.addresses[0].timings.at(0).repeatability = 4;
  const ProbedAddress read = DecodeAggregate(Encode(probes, before), after).value().addresses.at(0);
  const ProbeSummary& summary = read.summaries.at(0);
  EXPECT_THAT((std::array{summary.set_aside_ms, summary.mean_round_ms, summary.worst_round_ms,
                          read.timings.at(0).repeatability}),
              testing::ElementsAre(1, 2, 3, 4));
}

TEST_F(ProbeCodecTest, AWindowOutlivesItsInventory) {
  ExpectAllButFra(Renumber(window, before, after).Summarize(now + absl::Minutes(1)));
}

TEST_F(ProbeCodecTest, AWindowIsNotTakenForAnAggregateNorTheReverse) {
  EXPECT_TRUE(absl::IsDataLoss(DecodeAggregate(Encode(window, before), before).status()));
  EXPECT_TRUE(
      absl::IsDataLoss(DecodeWindow(Encode(window.Summarize(now), before), before).status()));
}

}  // namespace
}  // namespace uptier
