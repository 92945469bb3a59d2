// A small synthetic fleet with one origin and its standby, and the faults that tests give it.

#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/plan/route.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"
#include "tests/support/witnessed_fleet.h"

namespace uptier {

inline constexpr char kMainAddress[] = "192.0.2.1";
inline constexpr char kFivePops[] =
    "pop,latitude,longitude\nFRA,50,9\nIAD,39,-77\nNRT,36,140\nORD,42,-88\nSIN,1,104\n";
inline constexpr char kThreePops[] = "pop,latitude,longitude\nFRA,50,9\nIAD,39,-77\nORD,42,-88\n";

// `faults` lists "WITNESS>SUBJECT", with * for every witness, between commas.
inline WitnessedFleet::CheckFunction Failing(const std::string& faults,
                                             CheckStatus status = CheckStatus::kDown) {
  const std::set<std::string> broken = absl::StrSplit(faults, ',');
  return [=](const std::string& witness, const std::string& subject) {
    return broken.contains(witness + ">" + subject) || broken.contains("*>" + subject) ||
                   broken.contains(witness + ">*")
               ? status
               : CheckStatus::kUp;
  };
}

inline const WitnessedFleet::CheckFunction kAllWell = Failing("");
inline const WitnessedFleet::CheckFunction kIadDead = Failing("*>pop iad");
inline const WitnessedFleet::CheckFunction kMainDead = Failing("*>" + MainSubject(kShopHostname));

inline NamedOrigin OriginWithStandby(bool auto_failback = false) {
  NamedOrigin origin = ShopOrigin({{kMainAddress}, {.name = "192.0.2.2", .group = kStandbyGroup}});
  origin.registration.auto_failback = auto_failback;
  return origin;
}

// Every witness has reported, and all is well. The main address is near IAD, and the standby near
// FRA.
inline WitnessedFleet RunningFleet(const std::string& pops = kFivePops,
                                   const std::vector<Witness>& outside = {}) {
  Scenario scenario = {.pops = pops};
  scenario.Probe(kMainAddress, "IAD=1 ORD=20 FRA=90").Probe("192.0.2.2", "IAD=90 ORD=105 FRA=1");
  WitnessedFleet witnessed(scenario.Build(), outside);
  witnessed.SetOrigin(OriginWithStandby());
  witnessed.Pass(2, kAllWell);
  return witnessed;
}

// Returns the hops from `edge` to the main address, such as "IAD ORD origin".
inline std::string RouteAt(const WitnessedFleet& witnessed, string_view edge) {
  const Plan& plan = witnessed.plan();
  const PopId id = plan.pops().Find(edge);
  return absl::StrJoin(
      HopNames(RouteFrom(id, plan.DecideAt(id, {Ip(kMainAddress)}).tiers, plan.measurements()),
               plan.pops()),
      " ");
}

inline const NamedOrigin& OriginIn(const WitnessedFleet& witnessed) {
  return *witnessed.plan().overrides().origins.Find({.hostname = kShopHostname});
}

inline std::vector<std::string> Serving(const NamedOrigin& origin) {
  std::vector<std::string> addresses;
  for (const Server& server : origin.ServersFor("")) addresses.push_back(server.address.ToString());
  return addresses;
}

}  // namespace uptier
