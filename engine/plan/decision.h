// A *decision* is the upper tiers of one origin or region, with the rule that chose them, which is
// its *basis*. It is plain data.

#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ip.h"
#include "engine/anycast/anycast.h"
#include "ipranges/catalogue.h"
#include "model/inventory.h"
#include "model/origin_id.h"
#include "model/zone.h"

namespace uptier {

// The rule that decided. Origins take the first of these that applies.
enum class Basis : uint8_t {
  kRefused,  // The edge's contour is sealed, and has no copy of the origin.
  kDirect,   // The zone turned tiered caching off.
  kParent,   // The operator has not cut this edge over yet, so it keeps its hand-picked parent.
  kPin,      // The operator chose. Regions can have this basis too.
  kHint,     // The zone gave the origin a region.
  kBucket,   // The origin is an object store's bucket in a known region.
  kPool,     // The origin's addresses are in different places, so their weights decide.
  kProbe,    // The address's own round trips.
  kBackendProbe,  // The address hides its backend, but first-byte timings point to one place.
  kRange,         // The address lies in a region's prefixes.
  kSpread,        // Nothing places the origin. Regions can have this basis too.
  // For regions only:
  kVote,
  kGeography,
};

// Returns the basis as the output spells it: "hint", "probe" and so on.
string_view Name(Basis basis);

// Either one primary for every edge, or a spread from which each edge takes its nearest. With
// neither, no PoP can serve, and edges go straight to the origin.
struct UpperTiers {
  PopId primary = kNoPop;
  PopId fallback = kNoPop;    // Never in the primary's facility. kNoPop if there is no such PoP.
  std::vector<PopId> spread;  // Sorted by name.

  bool none() const { return primary == kNoPop && spread.empty(); }
  bool lacks_fallback() const { return !none() && fallback == kNoPop && spread.size() < 2; }

  bool Has(PopId pop) const {
    return pop == primary || pop == fallback || std::ranges::count(spread, pop) > 0;
  }

  bool operator==(const UpperTiers&) const = default;
};

struct RegionDecision {
  Basis basis = Basis::kSpread;
  UpperTiers tiers;
};

struct Decision {
  OriginId origin;
  Basis basis = Basis::kSpread;
  UpperTiers tiers;
  // The upper tiers that `basis` chose. Set only if a failure has put others in `tiers`.
  std::optional<UpperTiers> usual;
  // The region of the hint or the bucket, or else the one whose ranges list the address.
  RegionId region = kNoRegion;
  // The address that `anycast` and `front_door` describe. For a named origin, it is the
  // Placement::evidence of the server that represents the origin.
  IpAddress evidence;
  AnycastResult anycast;
  bool front_door = false;
  bool spread_by_choice = false;   // The zone turned smart topology off.
  bool hint_contradicted = false;  // The probes disagree with the hint, which is still followed.
};

}  // namespace uptier
