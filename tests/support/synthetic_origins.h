// Synthetic origins, the probes that place them, and plans that hold them.

#pragma once

#include <string>
#include <vector>

#include "engine/plan/plan.h"
#include "tests/support/scenario.h"

namespace uptier {

inline constexpr char kShopHostname[] = "www.shop.example";

// Round trips for Scenario::Probe. Only an anycast address can have the last.
inline constexpr char kNearIad[] = "IAD=1 ORD=20 FRA=90 SIN=220";
inline constexpr char kNearFra[] = "IAD=90 ORD=105 FRA=1 SIN=160";
inline constexpr char kFromEverywhere[] = "ORD=1 SIN=2 FRA=3";

// A front door of kTestRanges, and the times to the first byte of two backends behind it.
inline constexpr char kTimedFrontDoor[] = "203.0.113.10";
inline constexpr char kBackendInSingapore[] = "SIN=22 HKG=55 NRT=95 FRA=180 ORD=235 IAD=245";
inline constexpr char kBackendInVirginia[] = "IAD=41 ORD=60 FRA=130 NRT=195 HKG=240 SIN=265";

// Returns `scenario` with a zone's timings of kTimedFrontDoor, which is 1 ms from every PoP.
Scenario WithTimings(string_view first_bytes, string_view zone = "shop", Scenario scenario = {});

// Returns the zone "shop".
Zone ShopZone();

// Returns a normalised origin of that zone.
NamedOrigin ShopOrigin(std::vector<Member> members, const std::string& hostname = kShopHostname);

// Each returns `plan` with one of its overrides replaced.
Plan PlanWithOrigin(const Plan& plan, const NamedOrigin& origin);
Plan PlanWithHealth(const Plan& plan, const Health& health);
Plan PlanWithDeployment(const Plan& plan, const Deployment& deployment);

}  // namespace uptier
