// Every tunable number of the engine. docs/selection.md and docs/failover.md give the reasoning.
//
// The service's configuration fills in Stability and WitnessPolicy. Policy and the constants are
// the same for every deployment.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/time/time.h"

namespace uptier {

// The thresholds by which probes become upper tiers. Tests vary them.
struct Policy {
  // How far light must fall short before anything is concluded. A PoP's coordinates are often a
  // city's or an airport's, not the building's.
  double location_slack_km = 30;

  // A PoP's location counts as verified once the mesh has checked it against this many others.
  size_t links_to_verify = 3;

  // About one in this many of a target's probers may be put down to a wrong location, if it is
  // unverified and it alone makes the target look anycast.
  size_t pops_per_outlier = 100;

  // What a lost packet costs on top of another round trip: Linux's least retransmission time-out.
  double retransmission_ms = 200;

  // A region with fewer ballots than this is decided by geography.
  size_t min_ballots = 3;

  // A ballot loses half its weight in this time.
  absl::Duration ballot_half_life = absl::Hours(6);

  // A ballot has full weight once this many PoPs have measured its subnet.
  size_t pops_for_full_ballot = 16;

  // The largest share of a region's vote that one zone holds, where other zones vote too.
  double max_zone_share = 0.4;

  // How many tier 1 PoPs share an origin that cannot be placed. Each is another cold cache.
  size_t spread_size = 8;

  // Probes contradict a hint if the hinted upper tier measures this much worse than the best PoP,
  // or if light could not have come this close to the hinted region.
  double hint_tolerance_ms = 30;
  double hint_tolerance_km = 500;

  // An origin's new address counts as being where its former one was, while the former one's best
  // PoP is within this of the new one's best.
  double same_place_ms = 5;

  // The cost of a pool member that does not answer a PoP, when that PoP is ranked for the pool.
  double unreachable_ms = 1000;

  // First-byte timings place a backend only if at least this many PoPs have some.
  size_t least_timed_pops = 4;

  // PoPs within this round trip of each other are neighbours. It is about 2,500 km.
  double neighbour_ms = 37;

  // A backend is placed only if the median distant PoP's extra wait is at least this share of its
  // round trip to the fastest PoP. That is halfway between backends everywhere and a single one.
  double least_wait_share = 0.5;

  // A distant PoP ties with the fastest if its extra wait is under this share of that round trip.
  double tie_wait_share = 0.25;

  // Up to this share of the distant PoPs may tie, unless their neighbours bear them out.
  double most_ties_share = 0.25;

  // The correlation that the logarithms of extra wait and of round trip must reach. It is low since
  // real paths detour. It turns away waits that repeat but have nothing to do with distance.
  double least_rise = 0.4;

  // With fewer timed PoPs than this, one detour sways that correlation, so it may be lower.
  size_t pops_for_firm_rise = 8;
  double least_rise_among_few = 0.25;

  // With fewer timed PoPs than this, front ends that are steadily slow look too like distance for
  // repeated timings to count as evidence.
  size_t least_pops_for_repeats = 5;

  // The greatest estimated chance that noise gave a placement. The estimate is too low, since the
  // fastest PoP is chosen by the same timings: this bound lets through under 1% of pure noise.
  double most_chance_of_noise = 2e-4;

  // Two small chances multiply to a small product more often than one chance is that small, so a
  // product is scaled up by this.
  double product_penalty = 4;

  // How many PoPs of each contour probe an origin for the anycast check, half in each step.
  size_t vantage_points = 16;

  bool operator==(const Policy&) const = default;
};

// When an upper tier may move although its current PoP still works.
struct Stability {
  // A move must gain more than both of these.
  absl::Duration least_gain = absl::Milliseconds(3);
  int64_t least_gain_percent = 10;

  // How many rounds a primary stays after a move. A change takes two or three rounds to show in
  // the typical round trip, so a lasting one is still followed within four.
  int64_t least_stay_rounds = 3;

  // The share of all selections that may move in one round, the greatest gains first.
  int64_t most_moves_percent = 34;

  // Returns what a move away from a PoP that costs `cost_ms` must gain.
  double MarginMs(double cost_ms) const {
    return std::max(absl::ToDoubleMilliseconds(least_gain),
                    cost_ms * static_cast<double>(least_gain_percent) / 100);
  }

  bool operator==(const Stability&) const = default;
};

// How often witnesses check, and how many failed checks it takes to act.
struct WitnessPolicy {
  // The fewest failure domains that make a quorum, so that no single witness is one.
  static constexpr size_t kLeastQuorum = 2;

  // How many checks in a row must fail before a witness's "down" counts.
  static constexpr int kChecksToConfirm = 2;

  // How many checks in a row must fail before one edge stops using an upper tier. It is one more
  // than kChecksToConfirm, so that a PoP which is dead for all goes in one step, not edge by edge.
  static constexpr int kChecksToCut = 3;

  // How many witnesses check one origin. As many check a PoP that no edge routes through.
  static constexpr size_t kCheckersPerTarget = 7;

  // How many other PoPs every node checks, so that it can tell whether it is isolated.
  static constexpr size_t kPeersPerNode = 7;

  // How many of an edge's nodes check each further PoP.
  static constexpr size_t kNodesPerCheck = 2;

  // The time between one witness's checks.
  absl::Duration interval = absl::Seconds(15);

  // How long a PoP or an origin must be up before it is used again.
  absl::Duration hold = absl::Minutes(5);

  // How long a 503 counts as maintenance, and not as down.
  absl::Duration grace = absl::Seconds(60);

  // Returns the age at which a check result expires. It lets a witness miss one turn.
  absl::Duration lifetime() const { return interval * 2.5; }

  // Returns a time within which every running witness will have reported.
  absl::Duration settling_time() const { return 4 * interval; }
};

// Anycast.

// A PoP whose last probe is this much older than the newest gives no evidence, since it may
// remember where the target used to be. That holds only while such PoPs are a minority.
inline constexpr absl::Duration kStragglerAge = absl::Hours(2);

// Where either of two PoPs may have wrong coordinates, both still win by geography if light falls
// short by no more than this, which costs a few milliseconds.
inline constexpr double kHarmlessErrorKm = 500;

// The most anycast instances that are counted. The count is a lower bound, so stopping early keeps
// it true and bounds the work.
inline constexpr size_t kMostInstancesCounted = 1000;

// The most PoPs in one component of the conflict graph whose vertex cover is solved exactly.
inline constexpr size_t kLargestExactComponent = 40;

// Latency.

// How much longer a real path is than the great circle. It puts estimated and measured round trips
// on one scale.
inline constexpr double kPathStretch = 1.5;

// Differences in first-byte timings below about this are the server's own jitter.
inline constexpr double kTimingJitterMs = 10;

// How many of the fastest PoPs' timings choose the region that is suggested as a hint.
inline constexpr size_t kPopsComparedForSuggestion = 4;

// The addresses in one prefix of this length cast one ballot between them.
inline constexpr int kBallotPrefixV4 = 24;
inline constexpr int kBallotPrefixV6 = 48;

// The weight that a ballot gives its best PoP and its second.
inline constexpr double kShareByPlace[] = {1, 0.5};

// How many ballots' weight a capped zone keeps, so that one stray subnet cannot outvote it.
inline constexpr double kBallotsAlwaysKept = 1.5;

// For each member of a spread, this many PoPs are ordered by place, so that a member which drops
// out has a well-placed successor.
inline constexpr size_t kPlacedPerSpreadMember = 2;

// The most PoPs that are weighed in choosing a spread. It bounds the work for thousands of PoPs.
inline constexpr size_t kMostPopsWeighed = 400;

// How many former addresses a named origin remembers, whose probes a new address may borrow.
inline constexpr size_t kFormerAddressesKept = 8;

// Stability.

// How many selections may move in one round, whatever Stability::most_moves_percent allows.
inline constexpr size_t kMovesAlwaysAllowed = 10;

// A region keeps its PoP while that PoP has more than this share of the vote leader's weight.
inline constexpr double kShareToKeepRegion = 2.0 / 3;

// How many moves between two PoPs are tried in rebalancing. With no limit, the search for a weight
// that fits takes quadratic time.
inline constexpr size_t kRebalanceMovesTried = 32;

// Hubs.

// An edge uses a hub only if its upper tier is at least this far away.
inline constexpr double kFarFromUpperTierMs = 40;

// A hub is within this round trip of its edge, and within this share of the way to the upper tier.
inline constexpr double kHubReachMs = 60;
inline constexpr double kHubShareOfTheWay = 0.6;

// Going through a hub lengthens the way to the upper tier by at most this share.
inline constexpr double kHubDetourShare = 0.15;

// The four limits above are wider by this factor for a hub that an edge already has.
inline constexpr double kKeptHubLeeway = 1.25;

// The most candidates that are weighed as one edge's hub, besides itself.
inline constexpr size_t kMostHubsWeighed = 16;

// What one more cache adds to a miss, beyond the distance.
inline constexpr double kHopMs = 2;

// A hub's hits are judged only once it has had this many requests for the origin.
inline constexpr uint64_t kLeastHubRequests = 200;

// Capacity follows measured load only once this many misses have been counted.
inline constexpr double kLeastMissesForLoad = 100;

// Probing.

// In a fleet of up to this many PoPs, each PoP measures every other.
inline constexpr size_t kLargestFullMesh = 48;

// PoPs within this distance of each other are in one metro area.
inline constexpr double kMetroKm = 100;

// The second step of probing looks at least this far around the place that fits the first step. It
// is about a continent's radius.
inline constexpr double kSecondStepKm = 2500;

// Vantage points this far apart are far enough: two round trips of 5 ms then prove anycast.
inline constexpr double kWellSeparatedKm = 1000;

// The most ports of one address that a probe tries.
inline constexpr size_t kMostPortsTried = 4;

// How many of an address's best PoPs so far probe it again in each round.
inline constexpr size_t kBestPopsReprobed = 3;

// How many of a PoP's nearest neighbours join it in probing, so that the search closes in.
inline constexpr size_t kNeighboursProbed = 4;

}  // namespace uptier
