// Builds plans from short pieces of text, through the real readers.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/plan/plan.h"

namespace uptier {

// IAD and IAD2 share a facility. HKG and IAD2 are tier 2, JNB is tier 3, and NRT has no IPv6.
extern const char kTestFleet[];

// In AWS's format: us-east-1 has 198.18.0.0/17 and 2001:db8::/32, ap-southeast-1 has
// 198.18.128.0/17, a region with no known location has 198.19.0.0/16, and 203.0.113.0/24 is a front
// door.
extern const char kTestRanges[];

struct Scenario {
  std::string pops = kTestFleet;
  std::string
      probes;  // Rows of pop, target, rtt_ms, time, zone, ttfb_ms. The last three are optional.
  std::string hints;  // Rows of zone, origin_ip, vendor, region.
  std::vector<std::string> down;
  std::function<void(Overrides&, const Inventory&)> add_overrides;  // Adds any other overrides.

  // Adds a row for each "POP=RTT" in `round_trips`. `rest` holds the optional fields.
  Scenario& Probe(string_view target, string_view round_trips, string_view rest = "");

  Plan Build() const;
};

// "probe IAD ORD", "probe IAD -" or "spread FRA IAD".
std::string Summary(const Plan& plan, string_view ip, string_view zone = "");
std::string RegionSummary(const Plan& plan, string_view region);

std::vector<std::string> SuspectNames(const Plan& plan);

}  // namespace uptier
