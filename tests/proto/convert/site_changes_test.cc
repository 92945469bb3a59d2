// Agents are sent only the sites that a diff lists, so it must list each that a round or a change
// to the fleet alters at any edge.

#include <algorithm>
#include <array>
#include <random>

#include "base/text.h"
#include "engine/plan/diff.h"
#include "proto/convert/origins.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

// Australia's PoPs are one another's hubs, and New Zealand's are a contour.
constexpr char kFleet[] = R"(pop,latitude,longitude,tier,contour
AKL,-37.0,174.8,1,isle
BNE,-27.4,153.1,2
CHC,-43.5,172.5,1,isle
FRA,50.11,8.68,1
HKG,22.32,114.17,2
IAD,39.04,-77.49,1
MEL,-37.7,144.8,2
NRT,35.68,139.65,1
ORD,41.88,-87.63,1
SIN,1.35,103.82,1
SYD,-33.9,151.2,1
)";

Plan PlanOfSites() {
  Plan plan = Scenario{.pops = kFleet}.Build();
  constexpr std::array kAddresses = {"192.0.2.1", "192.0.2.2", "198.18.0.1", kTimedFrontDoor};
  for (int i = 0; i < 24; ++i) {
    NamedOrigin origin = ShopOrigin({{kAddresses[i % 4]}}, absl::StrCat("h", i, ".example"));
    origin.registration.upper_tiers_only = i % 3 == 0;
    if (i >= 12) origin.registration.zone = Zone::Parse("blog").value();
    plan = PlanWithOrigin(plan, origin);
  }
  Overrides overrides = plan.overrides();
  overrides.zone_settings.Set(ShopZone(), {.regional_tier = true});
  return plan.With(std::move(overrides), 1);
}

// Makes each plan from the last by one change of a kind that is compared, and is no edit of a site.
class RandomChanges {
 public:
  explicit RandomChanges(uint32_t seed) : random_(seed) {}

  Plan After(const Plan& plan) {
    pops_ = &plan.pops();
    Overrides overrides = plan.overrides();
    Deployment deployment = plan.deployment();
    std::shared_ptr<const Measurements> measurements = plan.shared_measurements();
    switch (random_() % 8) {
      case 0:
        deployment.nodes = SomeNodes();
        break;
      case 1:
        overrides.region_pins["aws:us-east-1"] = {SomePop()};
        break;
      case 2:
        overrides.down = OneIn(2) ? std::vector{SomePop()} : std::vector<PopId>();
        break;
      case 3:
        overrides.health = std::make_shared<const Health>(SomeHealth());
        break;
      case 4:
      case 5:
        measurements = SomeMeasurements(plan);
        break;
      default:
        TakeAStep(deployment.cutover);
    }
    overrides.deployment = std::make_shared<const Deployment>(deployment);
    return {measurements, overrides, plan.version() + 1};
  }

 private:
  bool OneIn(uint32_t count) { return random_() % count == 0; }
  PopId SomePop() { return static_cast<PopId>(random_() % pops_->size()); }
  std::string SomeName() { return FoldCase(pops_->NameOf(SomePop())); }

  decltype(Deployment::nodes) SomeNodes() {
    decltype(Deployment::nodes) nodes;
    for (PopId pop = 0; pop < pops_->size(); ++pop) {
      // Only the first node ever falls sick, so a drain of the second can take its PoP out.
      for (const uint32_t number : {0, 1}) {
        const Node node = {.name = FoldCase(pops_->NameOf(pop)) + (number == 0 ? "" : "-2"),
                           .pop = (*pops_)[pop].name,
                           .address = Ip(absl::StrCat("198.51.100.", pop + 1)),
                           .port = Node::kDefaultPort + number,
                           .drained = OneIn(number == 0 ? 15 : 2)};
        if (!OneIn(15)) nodes[node.name] = node;
      }
    }
    return nodes;
  }

  Health SomeHealth() {
    Health health;
    if (OneIn(3)) health.pops[SomeName()] = OneIn(3) ? Outage::kUnproven : Outage::kDown;
    if (OneIn(3)) health.cuts.insert({SomeName(), SomeName()});
    if (OneIn(3)) health.sick_nodes.insert(SomeName());
    return health;
  }

  // The plan's inventory is kept, as in a round. A new one would have every site sent again.
  std::shared_ptr<const Measurements> SomeMeasurements(const Plan& plan) {
    Scenario scenario = {.pops = kFleet};
    scenario.Probe("192.0.2.1", OneIn(3) ? kNearFra : kNearIad)
        .Probe("192.0.2.1", OneIn(2) ? "AKL=200 CHC=230" : "AKL=230 CHC=200")
        .Probe("192.0.2.2", OneIn(4) ? kNearFra : kFromEverywhere);
    if (OneIn(2)) scenario.Probe("SYD", "BNE=90 MEL=12");
    if (OneIn(2)) scenario.Probe("SIN", "BNE=300 HKG=200");
    if (OneIn(2)) scenario.Probe("IAD", "SYD=200 BNE=260 MEL=330");
    if (OneIn(4)) scenario.Probe("ORD", "FRA=1 HKG=1 NRT=1 SIN=1 SYD=1");  // ORD is mislocated.
    if (!OneIn(3))
      scenario = WithTimings(OneIn(3) ? kBackendInVirginia : kBackendInSingapore, "shop", scenario);
    const Measurements& old = plan.measurements();
    return std::make_shared<const Measurements>(old.shared_pops(), old.shared_ranges(),
                                                scenario.Build().measurements().probes());
  }

  void TakeAStep(Cutover& cutover) {
    switch (random_() % 6) {
      case 0:
        cutover.pops[SomeName()] = OneIn(2);
        break;
      case 1:
        cutover.zones[ShopZone()] = OneIn(2);
        break;
      case 2:
        cutover.parents[{.edge = OneIn(2) ? SomeName() : ""}] = {SomeName(), SomeName()};
        break;
      case 3:
        cutover.percent = random_() % 3 * 50;
        break;
      case 4:
        cutover.pops["bne"] = cutover.pops["mel"] = cutover.pops["syd"] = true;
        break;
      default:
        cutover.pops.clear();
        cutover.zones.clear();
    }
  }

  std::mt19937 random_;
  const Inventory* pops_ = nullptr;
};

TEST(SiteChanges, ADiffHasEverySiteThatDiffersAtSomeEdge) {
  Plan plan = PlanOfSites();
  RandomChanges changes(1);
  int unsent = 0;
  for (int change = 0; change < 1500; ++change) {
    const Plan next = changes.After(plan);
    const std::vector<OriginId> changed = DiffNamedOrigins(plan, next, 0).changed;
    for (const Registry::Entry& origin : plan.overrides().origins.all()) {
      if (std::ranges::count(changed, origin->id()) > 0) continue;
      ++unsent;
      for (PopId edge = 0; edge < plan.pops().size(); ++edge) {
        const v1::Site was = SiteToProto(*origin, plan, edge);
        const v1::Site is = SiteToProto(*origin, next, edge);
        ASSERT_TRUE(was.SerializeAsString() == is.SerializeAsString())
            << "change " << change << " at " << plan.pops().NameOf(edge) << ":\n"
            << was.ShortDebugString() << "\n"
            << is.ShortDebugString();
      }
    }
    plan = next;
  }
  EXPECT_GT(unsent, 5000);
}

TEST(SiteChanges, ASiteIsSentWhenADrainLeavesItsHubOnlySickNodes) {
  const Plan plan = PlanWithHealth(PlanOfSites(), {.sick_nodes = {"SYD"}});
  Deployment deployment;
  for (const char* pop : {"BNE", "IAD", "ORD", "SYD"}) deployment.nodes[pop] = {pop, pop};
  deployment.nodes["well"] = {"well", "SYD"};
  const Plan before = PlanWithDeployment(plan, deployment);
  deployment.nodes["well"].drained = true;
  const Plan after = PlanWithDeployment(plan, deployment);

  const NamedOrigin& origin = *plan.overrides().origins.Find({.hostname = "h2.example"});
  const PopId edge = plan.pops().Find("BNE");
  ASSERT_THAT(SiteToProto(origin, before, edge).hubs(), testing::ElementsAre("SYD"));
  ASSERT_THAT(SiteToProto(origin, after, edge).hubs(), testing::IsEmpty());
  EXPECT_THAT(DiffNamedOrigins(before, after, 0).changed, testing::Contains(origin.id()));
}

Plan WithCutover(const Plan& plan, const Cutover& cutover) {
  return PlanWithDeployment(plan, {.cutover = cutover});
}

TEST(SiteChanges, AStepOfTheCutOverSendsOnlyTheSitesThatItConcerns) {
  const Plan before = WithCutover(PlanOfSites(), {.percent = 0});
  const Plan after = WithCutover(before, {.zones = {{ShopZone(), true}}, .percent = 0});
  EXPECT_THAT(DiffNamedOrigins(before, after, 0).changed,
              testing::AllOf(testing::SizeIs(12),
                             testing::Each(testing::Field(&OriginId::zone, ShopZone()))));
}

TEST(SiteChanges, WhileAPopIsCutOverAloneAChangeThatMovesNothingSendsNothing) {
  for (const bool enabled : {true, false}) {
    const Plan plan =
        WithCutover(PlanOfSites(), {.pops = {{"syd", enabled}}, .percent = enabled ? 0U : 100U});
    EXPECT_THAT(DiffNamedOrigins(plan, plan.With(plan.overrides(), 2), 0).changed,
                testing::IsEmpty());
  }
}

}  // namespace
}  // namespace uptier
