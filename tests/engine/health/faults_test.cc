// A seeded simulation of synthetic faults, over the real engine.

#include <algorithm>
#include <iostream>
#include <map>
#include <random>
#include <set>

#include "absl/strings/match.h"
#include "base/text.h"
#include "engine/plan/hubs.h"
#include "engine/plan/route.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/witnessed_fleet.h"

namespace uptier {
namespace {

constexpr int kFleets = 200;
constexpr int kSchedulesPerFleet = 50;

// Time goes in ticks. Faults happen in the first part, and the rest is for recovery.
constexpr int kTicksPerInterval = 2;
constexpr int kFaultyTicks = 14 * kTicksPerInterval;
constexpr int kMostTicks = kFaultyTicks + 20 * kTicksPerInterval;
const WitnessPolicy kBriskPolicy = {.hold = absl::Seconds(30), .grace = absl::Seconds(30)};
const absl::Duration kTickLength = kBriskPolicy.interval / kTicksPerInterval;

constexpr char kWatched[] = "www.shop.example";

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }

 private:
  std::mt19937 random_;
};

// Up to six PoPs outside and four in a contour, some sharing facilities and networks.
WitnessedFleet RandomFleet(Dice& dice) {
  const int outside = 3 + dice.Below(4);
  const int inside = dice.Below(5);
  Scenario scenario = {.pops = "pop,latitude,longitude,tier,facility,asn,contour\n"};
  for (int i = 0; i < outside + inside; ++i) {
    absl::StrAppend(&scenario.pops, "P", i, ",", dice.Below(60), ",", dice.Below(170), ",",
                    std::max(1, dice.Below(8) - 4));
    absl::StrAppend(&scenario.pops, ",F", dice.Below(25), ",", 1 + dice.Below(15),
                    i < outside ? "\n" : ",isle\n");
    scenario.Probe("192.0.2.1", absl::StrCat("P", i, "=", 200 + dice.Below(100)));
  }
  std::vector<Witness> lone(dice.Below(3));
  for (size_t i = 0; i < lone.size(); ++i)
    lone[i] = {absl::StrCat("w", i), absl::StrCat("w", i), inside > 0 && i == 1 ? "isle" : ""};
  scenario.add_overrides = [](Overrides& overrides, const Inventory&) {
    overrides.zone_settings.Set(Zone::Parse("shop").value(), {.regional_tier = true});
  };
  WitnessedFleet witnessed(scenario.Build(), lone, kBriskPolicy);
  witnessed.SetOrigin({Normalize({Zone::Parse("shop").value(),
                                  kWatched,
                                  {{"192.0.2.1"},
                                   {.name = "198.18.0.1", .group = kStandbyGroup},
                                   {.name = "192.0.2.3", .group = {"isle"}}}},
                                 Catalogue())
                           .value()});
  witnessed.Pass(2, [](const std::string&, const std::string&) { return CheckStatus::kUp; });
  return witnessed;
}

struct Fault {
  enum Kind {
    kCrash,
    kFlapping,
    kOneWayPartition,
    kIsolation,
    kBorderCut,
    kSilence,
    kDelay,
    kFastClock,
    kSlowClock,
    kServiceClockJump,
    kLiar,
    kOriginDown,
    kMaintenance,
    kKinds
  };

  Kind kind;
  std::string victim;
  std::string other;
  int from;
  int until;
  int size;
};

int routes_through_hubs = 0;

// One schedule of faults, played against one fleet.
class Trial {
 public:
  Trial(WitnessedFleet witnessed, Dice& dice) : witnessed_(std::move(witnessed)), dice_(dice) {
    const auto anyone = [&] {
      return std::next(witnessed_.witness_set().begin(),
                       dice.Below(witnessed_.witness_set().size()))
          ->first;
    };
    for (int count = 1 + dice.Below(5); count > 0; --count) {
      const int from = dice.Below(kFaultyTicks);
      faults_.push_back({static_cast<Fault::Kind>(dice.Below(Fault::kKinds)), anyone(), anyone(),
                         from, std::min(kFaultyTicks, from + 1 + dice.Below(kFaultyTicks)),
                         1 + dice.Below(8)});
    }
    for (const auto& [name, witness] : witnessed_.witness_set())
      next_turn_[name] = dice.Below(kTicksPerInterval);
  }

  void Run(std::map<HealthTransition::Kind, int>& transitions) {
    for (tick_ = 0; tick_ < kMostTicks && (tick_ < kFaultyTicks || !Recovered()); ++tick_) {
      AdvanceClock();
      TakeTurns();
      const uint64_t version = witnessed_.plan().version();
      for (const HealthTransition& transition : witnessed_.Evaluate()) {
        ++transitions[transition.kind];
        if (transition.kind == HealthTransition::Kind::kDown)
          ExpectNoQuorumSees(PopSubject(transition.subject),
                             &witnessed_.witness_set().at(transition.subject));
        if (transition.kind == HealthTransition::Kind::kFailover)
          ExpectNoQuorumSees(MainSubject(transition.subject), nullptr);
      }
      if (witnessed_.plan().version() != version) ExpectSoundRoutes();
    }
    EXPECT_TRUE(Recovered());
  }

 private:
  const Fault* Active(Fault::Kind kind, const std::string& victim = "") const {
    const auto found = std::ranges::find_if(faults_, [&](const Fault& f) {
      return f.kind == kind && f.from <= tick_ && tick_ < f.until &&
             (victim.empty() || f.victim == victim);
    });
    return found == faults_.end() ? nullptr : &*found;
  }

  bool Recovered() const {
    const Health& health = witnessed_.plan().health();
    return health.pops.empty() && health.cuts.empty() && health.alarmed.empty();
  }

  CheckStatus Look(const std::string& witness, const std::string& subject) {
    if (Active(Fault::kLiar, witness) != nullptr)
      return dice_.Below(4) == 0 ? CheckStatus::kUp : CheckStatus::kDown;
    if (Active(Fault::kIsolation, witness) != nullptr) return CheckStatus::kDown;
    if (subject == MainSubject(kWatched) && Active(Fault::kOriginDown) != nullptr)
      return CheckStatus::kDown;
    if (subject == MainSubject(kWatched) && Active(Fault::kMaintenance) != nullptr)
      return CheckStatus::kMaintenance;
    if (!absl::StartsWith(subject, PopSubject(""))) return CheckStatus::kUp;
    const std::string pop = subject.substr(PopSubject("").size());
    const Fault* flapping = Active(Fault::kFlapping, pop);
    const Fault* partition = Active(Fault::kOneWayPartition, witness);
    const bool lost = Active(Fault::kCrash, pop) != nullptr ||
                      Active(Fault::kIsolation, pop) != nullptr ||
                      (flapping != nullptr && tick_ / flapping->size % 2 == 0) ||
                      (partition != nullptr && partition->other == pop);
    return lost ? CheckStatus::kDown : CheckStatus::kUp;
  }

  void AdvanceClock() {
    witnessed_.now += kTickLength;
    for (const Fault& fault : faults_) {
      if (fault.kind != Fault::kServiceClockJump || fault.from != tick_) continue;
      witnessed_.now += (fault.size % 2 == 0 ? 1 : -1) * fault.size * fault.size * kTickLength;
      last_jump_ = tick_;
    }
  }

  void TakeTurns() {
    for (const auto& [name, witness] : witnessed_.witness_set()) {
      if (tick_ < next_turn_[name] || Active(Fault::kCrash, name) != nullptr) continue;
      next_turn_[name] = tick_ + kTicksPerInterval -
                         (Active(Fault::kFastClock, name) != nullptr ? 1 : 0) +
                         (Active(Fault::kSlowClock, name) != nullptr ? 2 : 0);
      if (Active(Fault::kSilence, name) != nullptr ||
          (!witness.contour.empty() && Active(Fault::kBorderCut) != nullptr))
        continue;
      const Fault* delay = Active(Fault::kDelay, name);
      in_flight_.insert({tick_ + (delay == nullptr ? 0 : delay->size),
                         {tick_, witnessed_.Check(name, std::bind_front(&Trial::Look, this))}});
    }
    for (; !in_flight_.empty() && in_flight_.begin()->first <= tick_;
         in_flight_.erase(in_flight_.begin())) {
      const auto& [checked, report] = in_flight_.begin()->second;
      witnessed_.Deliver(report);
      for (const CheckResult& result : report.results) {
        auto& [when, up] = seen_[{report.observer.witness, result.subject}];
        if (checked >= when)
          std::tie(when, up) = std::pair(checked, result.status == CheckStatus::kUp);
      }
    }
  }

  // By the schedule's own clock: several independent witnesses have just reported it up, and they
  // are no fewer than all others that might have checked it.
  void ExpectNoQuorumSees(const std::string& subject, const Witness* pop) const {
    std::vector<const Witness*> seeing;
    std::vector<const Witness*> others;
    for (const auto& [name, witness] : witnessed_.witness_set()) {
      if (pop == nullptr ? !witness.contour.empty()
                         : witness.contour != pop->contour || witness.SharesFateWith(*pop))
        continue;
      const auto seen = seen_.find({name, subject});
      const bool fresh = seen != seen_.end() &&
                         seen->second.first >= std::max(last_jump_, tick_ - 2 * kTicksPerInterval);
      (fresh && seen->second.second ? seeing : others).push_back(&witness);
    }
    EXPECT_LT(CountFailureDomains(seeing), std::max<size_t>(2, CountFailureDomains(others)))
        << subject << " at tick " << tick_;
  }

  bool IsOut(PopId edge, PopId pop) const {
    const Plan& plan = witnessed_.plan();
    const std::string name = FoldCase(plan.pops()[pop].name);
    return plan.health().pops.contains(name) ||
           plan.health().cuts.contains({FoldCase(plan.pops()[edge].name), name});
  }

  void ExpectSoundRoute(PopId edge, const Route& route) const {
    const Inventory& pops = witnessed_.plan().pops();
    for (const PopId hop : route.via) {
      EXPECT_EQ(pops.ContourOf(hop), pops.ContourOf(edge)) << "a route leaves its contour";
      EXPECT_FALSE(IsOut(edge, hop) || pops[hop].tier == 3);
    }
    for (PopId pop = 0; pop < pops.size() && route.primary == kNoPop; ++pop) {
      EXPECT_FALSE(pops[pop].tier == 1 && pops.ContourOf(pop) == pops.ContourOf(edge) &&
                   !IsOut(edge, pop))
          << "a route is empty";
    }
  }

  void ExpectSoundRoutes() const {
    const Plan& plan = witnessed_.plan();
    const PopId size = plan.pops().size();
    for (const OriginId& origin :
         {OriginId{.hostname = kWatched}, {Ip("198.18.0.9")}, {Ip("203.0.113.1")}}) {
      std::vector<PopId> next(size);
      for (PopId edge = 0; edge < size; ++edge) {
        const Decision decision = plan.DecideAt(edge, origin);
        Route route = RouteFrom(edge, decision.tiers, plan.measurements());
        const std::vector<PopId> hubs = HubsOf(edge, decision, plan).via;
        routes_through_hubs += hubs.empty() ? 0 : 1;
        route.via.insert(route.via.begin(), hubs.begin(), hubs.end());
        ExpectSoundRoute(edge, route);
        next[edge] = route.via.empty() ? kNoPop : route.via.front();
      }
      // Even if an upper tier were to pass a peer's request on, as no cache does.
      for (PopId edge = 0; edge < size; ++edge) {
        PopId at = edge;
        for (PopId hops = 0; hops < size && at != kNoPop; ++hops) at = next[at];
        EXPECT_EQ(at, kNoPop) << "a loop";
      }
    }
    EXPECT_EQ(plan.overrides().origins.all().front()->ServersFor("").size(), 1);
  }

  WitnessedFleet witnessed_;
  Dice& dice_;
  std::vector<Fault> faults_;
  int tick_ = 0;
  int last_jump_ = 0;
  std::map<std::string, int> next_turn_;
  std::multimap<int, std::pair<int, WitnessedFleet::Report>>
      in_flight_;  // By arrival, with the tick of the check.
  std::map<std::pair<std::string, std::string>, std::pair<int, bool>> seen_;
};

TEST(Faults, TenThousandSchedulesBreakNoPromise) {
  std::map<HealthTransition::Kind, int> transitions;
  for (int seed = 0; seed < kFleets; ++seed) {
    Dice dice(seed);
    const WitnessedFleet fleet = RandomFleet(dice);
    for (int schedule = 0; schedule < kSchedulesPerFleet; ++schedule) {
      Trial(fleet, dice).Run(transitions);
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", schedule " << schedule;
    }
  }
  EXPECT_GT(routes_through_hubs, 1000);
  // An evaluator that never made a transition would keep every promise too.
  using enum HealthTransition::Kind;
  for (const auto& [kind, name] : {std::pair(kDown, "down"),
                                   {kIsolated, "isolated"},
                                   {kRestored, "restored"},
                                   {kCut, "cut"},
                                   {kAlarm, "alarm"},
                                   {kFailover, "origin failover"}}) {
    std::cout << name << ": " << transitions[kind] << '\n';
    EXPECT_GT(transitions[kind], 100) << name;
  }
}

}  // namespace

}  // namespace uptier
