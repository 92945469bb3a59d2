// The baselines: the ways in which an operator would choose upper tiers without uptier.

#pragma once

#include <array>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "bench/replay/recording.h"
#include "engine/plan/plan.h"

namespace uptier::replay {

class Baselines {
 public:
  static constexpr std::array kNames = {"lowest last round trip", "nearest on the map", "spread"};

  // Records this round's `round_trips`. An origin that they lack keeps its last fastest PoP.
  void Observe(const CostsByAddress& round_trips, const Inventory& pops);

  // Returns each baseline's upper tiers, in the order of kNames. "Nearest on the map" places an
  // origin by its hint or its range. An origin that a baseline cannot place is spread.
  std::array<UpperTiers, kNames.size()> Choose(const Decision& decision, const Plan& plan) const;

 private:
  absl::flat_hash_map<IpAddress, PopId> fastest_;
};

// Returns whether any two PoPs' round trips are too short for one place, with no vetting and no
// slack.
bool PlainRuleSaysAnycast(std::span<const ProbeSummary> summaries, const Inventory& pops);

}  // namespace uptier::replay
