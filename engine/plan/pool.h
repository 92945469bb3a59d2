// Where a named origin's addresses are, and which PoP is best for all of them together.
//
// A *pool* is a named origin with several addresses. An address is *placed* if a hint, its probes
// or a range file says where it is.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/latency/measurements.h"
#include "engine/latency/ranking.h"
#include "engine/plan/eligibility.h"
#include "engine/plan/sticky_choices.h"
#include "model/hints.h"
#include "model/named_origin.h"

namespace uptier {

// What is known about where one server's address is. Must not outlive the measurements.
struct Placement {
  Server server;

  // The address that `facts` describe. A new address borrows the facts of one that the origin had
  // before, so that the upper tier stays put, until its range or its own probes show another place.
  IpAddress evidence;
  AddressFacts facts;

  RegionId declared = kNoRegion;     // The hinted region, which overrules `facts`.
  std::optional<Candidate> nearest;  // The best PoP. Set only if the probes may decide.

  // Returns the hinted region, or else the one that lists the address, or kNoRegion. The range of
  // an address that hides its backend does not count.
  RegionId region() const;
  bool placed() const { return nearest || region() != kNoRegion; }
};

// Returns a placement for each server that takes `group`'s traffic, heaviest first.
std::vector<Placement> Placements(const NamedOrigin& origin, const ServerGroup& group,
                                  const Measurements& measurements, const Hints& hints,
                                  const StickyChoices& choices);

// Returns the weighted mean cost from `pop` to the addresses that are placed. Each cost is measured
// where it can be, and estimated elsewhere. Returns nullopt if no address is placed, or if a cost
// cannot be estimated.
std::optional<double> MeanCostMs(PopId pop, std::span<const Placement> placements,
                                 const Measurements& measurements);

// Returns the PoPs of tier 1, and those of tier 2 that measured a member, sorted by MeanCostMs.
std::vector<Candidate> RankForPool(std::span<const Placement> placements,
                                   const Measurements& measurements);

// Returns, for each PoP, why it cannot serve the origin, or kNone. A PoP must be eligible in
// `general`, and be able to reach more than half of the members by weight.
std::vector<Ineligibility> PoolIneligibility(std::span<const Placement> placements,
                                             const Eligibility& general,
                                             const Measurements& measurements);

// Sets `after.former` to the measured main addresses that `before` had or remembered, and that
// `after` lacks. Call it whenever an origin's addresses change.
void RememberFormerAddresses(const NamedOrigin& before, const Measurements& measurements,
                             NamedOrigin& after);

}  // namespace uptier
