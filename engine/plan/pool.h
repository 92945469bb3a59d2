// Where a named origin's addresses are, and which PoP is best for all of them together.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/latency/measurements.h"
#include "engine/latency/ranking.h"
#include "engine/plan/eligibility.h"
#include "model/hints.h"
#include "model/named_origin.h"

namespace uptier {

// What is known about where one address is. It must not outlive the survey.
struct Placement {
  Server server;

  // The address that `facts` describe. A new address borrows those of one that the origin had
  // before, so that the upper tier stays put, until its range or its own probes show another place.
  IpAddress evidence;
  AddressFacts facts;

  RegionId declared = kNoRegion;     // By a hint. It comes before the facts.
  std::optional<Candidate> nearest;  // Set if the probes may decide.

  RegionId region() const;
  bool placed() const { return nearest || region() != kNoRegion; }
};

// One for each server that takes traffic at `group`, heaviest first.
std::vector<Placement> Placements(const NamedOrigin& origin, const ServerGroup& group,
                                  const Measurements& measurements, const Hints& hints);

// The mean cost from `pop` to the addresses that are placed, by weight. It is measured where it can
// be, and estimated elsewhere. Nothing if there is no ground for an estimate.
std::optional<double> MeanCostMs(PopId pop, std::span<const Placement> placements,
                                 const Measurements& measurements);

// The PoPs of tier 1, and those of tier 2 that measured a member, by MeanCostMs.
std::vector<Candidate> RankForPool(std::span<const Placement> placements,
                                   const Measurements& measurements);

// For each PoP, why it cannot serve the origin: what `general` says, or that it cannot reach half
// of the members by weight.
std::vector<Ineligibility> PoolIneligibility(std::span<const Placement> placements,
                                             const Eligibility& general,
                                             const Measurements& measurements);

// To be called when the addresses of an origin have changed from those of `before`.
void RememberFormerAddresses(const NamedOrigin& before, const Measurements& measurements,
                             NamedOrigin& after);

}  // namespace uptier
