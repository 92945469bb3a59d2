// Promises that hold for any fleet, checked on seeded synthetic ones.

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/explain/explanation.h"
#include "engine/plan/route.h"
#include "report/explanation_text.h"
#include "report/plan_output.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

constexpr int kSeeds = 60;

class RandomWorld {
 public:
  explicit RandomWorld(int seed) : random_(seed) {
    scenario.pops = "pop,lat,lon,tier,facility,ipv6\n";
    for (int pop = 2 + Below(seed % 10 == 0 ? 90 : 14); pop > 0; --pop) {
      const Location& place = places_.emplace_back(Somewhere());
      const std::string coordinates =
          absl::StrFormat("%.9f,%.9f", place.latitude(), place.longitude());
      absl::StrAppendFormat(&scenario.pops, "p%d,%s,%d,f%d,%d\n", places_.size() - 1,
                            Below(8) == 0 ? "," : coordinates, 1 + Below(3), Below(6),
                            std::min(1, Below(5)));
    }
  }

  // Probes that light could have made, each origin answering from up to `most_instances` places.
  // Many are at exactly the speed of light, and whole milliseconds make ties common.
  void ProbeOrigins(int most_instances) {
    for (int origin = 0; origin < 20; ++origin) {
      const std::string ip = Address();
      std::vector<Location> instances = {Somewhere()};
      for (int extra = Below(most_instances); extra > 0; --extra) instances.push_back(Somewhere());
      ProbeFromSomePops(ip, instances);
      if (Below(4) == 0) {
        absl::StrAppend(&scenario.hints, "z1,", ip, ",aws,",
                        Below(2) == 0 ? "us-east-1" : "xx-nowhere-1", "\n");
      }
    }
    for (size_t pop = 0; pop < places_.size(); pop += 2) {
      ProbeFromSomePops(absl::StrCat("p", pop), {places_[pop]});
    }
  }

  void Shuffle(std::string& text, int header_lines) {
    std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipEmpty());
    std::shuffle(lines.begin() + header_lines, lines.end(), random_);
    text = absl::StrJoin(lines, "\n") + "\n";
  }

  int Below(int bound) { return static_cast<int>(random_() % bound); }

  Scenario scenario;

 private:
  Location Somewhere() { return {Below(17000) / 100.0 - 85, Below(36000) / 100.0 - 180}; }

  std::string Address() {
    const int subnet = Below(6);
    if (Below(5) == 0) return absl::StrCat("2001:db8:", subnet, "::", ++hosts_);
    const char* const blocks[] = {"198.18.", "198.18.", "198.19.", "10.0."};
    return absl::StrCat(blocks[Below(4)], subnet, ".", ++hosts_);
  }

  void ProbeFromSomePops(const std::string& target, const std::vector<Location>& instances) {
    for (size_t pop = 0; pop < places_.size(); ++pop) {
      double km = kHalfCircumferenceKm;
      for (const Location& instance : instances) km = std::min(km, places_[pop].KmTo(instance));
      for (int samples = Below(4); samples > 0; --samples) {
        const double ms =
            Below(8) == 0 ? 0 : std::ceil(km / kKmPerRoundTripMs) + Below(2) * Below(40);
        scenario.Probe(target, absl::StrCat("p", pop, "=", ms),
                       absl::StrCat(Below(6000), ",z", Below(2), Below(9) == 0 ? ",50" : ""));
      }
    }
  }

  std::mt19937 random_;
  std::vector<Location> places_;
  int hosts_ = 0;
};

std::string Printed(const Scenario& scenario) {
  std::ostringstream out;
  Warnings warnings;
  PrintPlan(scenario.Build(), 0, Format::kJson, out, warnings);
  return out.str();
}

void ExpectSoundFromEveryEdge(const UpperTiers& tiers, const Plan& plan) {
  for (PopId edge = 0; edge < plan.pops().size(); ++edge) {
    const Route route = RouteFrom(edge, tiers, plan.measurements());
    ASSERT_FALSE(route.fallback != kNoPop &&
                 plan.pops().ShareFacility(route.primary, route.fallback));
    for (const PopId hop : route.via) {
      ASSERT_NE(hop, edge);
      ASSERT_LT(plan.pops()[hop].tier, 3);
      ASSERT_THAT(plan.overrides().down, testing::Not(testing::Contains(hop)));
    }
  }
}

class Property : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeded, Property, testing::Range(0, kSeeds));

TEST_P(Property, RowOrderNeverChangesAPlan) {
  RandomWorld world(GetParam());
  world.ProbeOrigins(3);
  world.scenario.Probe("p0", "p1=0.01");  // Usually makes suspects.
  const std::string before = Printed(world.scenario);
  world.Shuffle(world.scenario.pops, 1);
  world.Shuffle(world.scenario.probes, 0);
  world.Shuffle(world.scenario.hints, 0);
  EXPECT_EQ(Printed(world.scenario), before);
}

TEST_P(Property, PrimaryAndFallbackNeverShareAFacility) {
  RandomWorld world(GetParam());
  world.ProbeOrigins(3);
  if (world.Below(2) == 0) world.scenario.down = {"p1"};
  const Plan plan = world.scenario.Build();
  for (const OriginId& origin : plan.Origins()) {
    ExpectSoundFromEveryEdge(plan.Decide(origin).tiers, plan);
  }
  for (RegionId id = 0; id < plan.catalogue().size(); ++id) {
    ExpectSoundFromEveryEdge(plan.ForRegion(id).tiers, plan);
  }
}

TEST_P(Property, OneTrueLocationIsNeverCalledAnycast) {
  RandomWorld world(GetParam());
  world.ProbeOrigins(1);
  const Plan plan = world.scenario.Build();
  for (const OriginId& origin : plan.Origins()) {
    EXPECT_NE(plan.Decide(origin).anycast.verdict, Anycast::kYes) << origin.ToString();
  }
  EXPECT_THAT(SuspectNames(plan), testing::IsEmpty());
}

TEST_P(Property, ThePrunedSearchFindsEveryConflict) {
  RandomWorld world(GetParam());
  world.ProbeOrigins(5);
  const Plan plan = world.scenario.Build();
  for (const ProbedAddress& target : plan.measurements().probes().addresses) {
    std::vector<ProbeSummary> summaries = target.summaries.Unpack().ToVector();
    for (ProbeSummary& m : summaries) m.first_round_ms = m.last_round_ms = m.least_ms;
    const std::vector<Disc> discs =
        Discs(summaries, plan.pops(), std::vector<bool>(plan.pops().size()));
    int unfound = 0;
    for (size_t i = 0; i < discs.size(); ++i) {
      for (const Disc& other : std::span(discs).first(i)) {
        if (other.centre().KmTo(discs[i].centre()) - other.radius_km() - discs[i].radius_km() >
            30) {
          ++unfound;
        }
      }
    }
    ForEachConflict(discs, 30, [&](const Conflict&) {
      --unfound;
      return true;
    });
    EXPECT_EQ(unfound, 0) << target.address.ToString();
  }
}

TEST_P(Property, EveryDecisionCanBeExplained) {
  RandomWorld world(GetParam());
  world.ProbeOrigins(2);
  world.scenario.down = {"p0"};
  const Plan plan = world.scenario.Build();
  for (const OriginId& origin : plan.Origins()) {
    const Explanation why = Explain(plan, origin);
    const std::string text = ExplanationText(why, plan, 1);
    EXPECT_THAT(text,
                testing::HasSubstr(std::string(plan.pops().NameOf(why.decision.tiers.primary))));
    EXPECT_THAT(text, testing::HasSubstr("What you can do"));
    EXPECT_THAT(text, testing::Not(testing::ContainsRegex("\\b(nan|inf)\\b| -[0-9]")));
  }
}

}  // namespace
}  // namespace uptier
