// Every number that selection depends on. docs/selection.md gives the reasoning at length.

#pragma once

#include <cstddef>

#include "absl/time/time.h"

namespace uptier {

struct Policy {
  // Coordinates are often a city's or an airport's, not the building's. Light must fall short by
  // more than this before anything is concluded from it.
  double location_slack_km = 30;

  // A PoP's location is vouched for once the mesh has checked it against this many others.
  size_t links_to_verify = 3;

  // Of the PoPs that nothing vouches for, about one in this many may be put down to a wrong
  // location.
  size_t pops_per_outlier = 100;

  // What a lost packet costs on top of another round trip: Linux's least retransmission time-out.
  double retransmission_ms = 200;

  // With fewer ballots than this, a region falls back on geography.
  size_t min_ballots = 3;

  // A ballot loses half its weight in this time.
  absl::Duration ballot_half_life = absl::Hours(6);

  // A ballot has full weight once this many PoPs have measured it.
  size_t pops_for_full_ballot = 16;

  // The most of a region's vote that one zone holds where others vote too.
  double max_zone_share = 0.4;

  // How many tier 1 PoPs share an origin that cannot be placed. Each one is another cold cache.
  size_t spread_size = 8;

  // Probes contradict a hint if its upper tier measures this much worse than the best PoP, or if
  // light could not have come this close to the region.
  double hint_tolerance_ms = 30;
  double hint_tolerance_km = 500;

  // A new address is in the same place as the one before while that one's best PoP is within this
  // of its own best.
  double same_place_ms = 5;

  // What a member that does not answer a PoP counts against it, in choosing for a pool.
  double unreachable_ms = 1000;

  // First-byte timings place a backend if this many PoPs have some, and none that is further than a
  // neighbour from the best is nearly tied with it, by this share of their distance.
  size_t least_timed_pops = 4;
  double neighbour_ms = 37;  // About 2,500 km.
  double near_tie_share = 0.15;

  // The usual PoP's extra wait must also match its distance from the best, to within this share.
  double most_misfit_share = 0.5;

  // How many well-separated PoPs probe each origin. Sixteen find 95% of anycast addresses.
  size_t vantage_points = 16;
};

}  // namespace uptier
