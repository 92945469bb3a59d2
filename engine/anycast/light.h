// The speed-of-light argument, on which the anycast check and the vetting of PoPs rest.
//
// A round trip puts whatever answered inside a *disc* around the PoP. Two PoPs whose discs do not
// touch are in *conflict*: either two places answered, or one of the PoPs is not where it is
// listed.

#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/geo.h"
#include "engine/policy.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

// The disc around a PoP that has a location and got an answer.
struct Disc {
  const Inventory* pops;
  const ProbeSummary* summary;

  PopId pop() const { return summary->pop; }
  const Location& centre() const { return *(*pops)[pop()].location; }
  double KmTo(const Disc& other) const { return pops->KmBetween(pop(), other.pop()); }
  double radius_km() const { return summary->least_ms * kKmPerRoundTripMs; }
};

// Two PoPs whose round trips are too short for light to reach one place from both. Where `a` probed
// `b` itself, `b_ms` is 0.
struct Conflict {
  PopId a;
  PopId b;
  double a_ms;
  double b_ms;
  double distance_km;

  // Returns the distance that light in fibre can span in the two round trips.
  double reach_km() const { return (a_ms + b_ms) * kKmPerRoundTripMs; }
  // Returns the distance that light could not have covered.
  double gap_km() const { return distance_km - reach_km(); }
};

// Returns the conflict that two discs would be in, whether or not they touch.
Conflict ConflictOf(const Disc& a, const Disc& b);

// Returns the discs of the PoPs that are not `excluded`, smallest first, less any stragglers (see
// kStragglerAge). The discs point into `summaries` and `pops`.
std::vector<Disc> Discs(std::span<const ProbeSummary> summaries, const Inventory& pops,
                        const std::vector<bool>& excluded);

// Calls `visit` on each pair of discs that lie more than `slack_km` apart, until it returns false.
// A pair is left out if all it shows is that the target moved between its first and last round. The
// smallest disc's conflicts come first, the widest gap first. `discs` must be sorted as Discs
// returns them.
void ForEachConflict(std::span<const Disc> discs, double slack_km,
                     absl::FunctionRef<bool(const Conflict&)> visit);

}  // namespace uptier
