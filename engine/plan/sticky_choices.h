// What the engine remembers from one round to the next.
//
// A *selection* is any choice of upper tiers by measurement. Its *sticky choice* is the PoPs that
// it last chose. They are offered ahead of the current ranking, so that noise moves nothing.
// engine/stability/hysteresis.h decides when they change.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/btree_map.h"
#include "engine/latency/measurements.h"
#include "engine/plan/demand.h"
#include "model/inventory.h"
#include "model/origin_id.h"

namespace uptier {

// Whether an address with first-byte timings has one upper tier or a spread. The values are stored.
enum class BackendChoice : uint8_t {
  kNone = 0,  // The address had no timings, so the verdict on them decides.
  kPlaced = 1,
  kDoubted = 2,  // Still placed, although the last round's timings did not place it.
  kSpread = 3,
};

// The upper tiers that one selection, or one region's vote, last chose.
struct StickyChoice {
  PopId primary = kNoPop;
  PopId fallback = kNoPop;
  // How many more rounds must pass before the primary may move for a gain.
  uint8_t rounds_to_stay = 0;
  bool displaced = false;  // A better PoP had no room for the origin.
  // For a pool, a hash of its members and their hints when this was chosen. The choice is dropped
  // if they change.
  uint16_t pool_fingerprint = 0;
  BackendChoice backend = BackendChoice::kNone;

  // The last round left the choice as it was, and wanted no move, so the same evidence would do so
  // again. It only saves work, and is neither stored nor compared. See
  // StickyChoices::settled_under.
  bool settled = false;

  bool operator==(const StickyChoice& other) const {
    const auto fields = [](const StickyChoice& c) {
      return std::tie(c.primary, c.fallback, c.rounds_to_stay, c.displaced, c.pool_fingerprint,
                      c.backend);
    };
    return fields(*this) == fields(other);
  }
};

// The hub and the fallback hub of each edge that has one, on the way to one upper tier. A hub has
// itself. See hubs.h.
using HubsByEdge = std::map<PopId, StickyChoice>;

// All the sticky choices of a plan. A selection's id is an address if round trips decide it, an
// address and a zone if that zone's timings do, and a hostname for a pool.
struct StickyChoices {
  // The selections whose id is only an address. Nearly all are, so they get the smaller key.
  absl::btree_map<IpAddress, StickyChoice> addresses;
  std::map<OriginId, StickyChoice> others;
  std::map<std::string, StickyChoice> regions;

  // The other contours' choices, by contour name. The fields above are the home contour's.
  std::map<std::string, std::shared_ptr<const StickyChoices>> contours;

  // These two are for all contours, and are empty in `contours`.
  std::map<PopId, HubsByEdge> hubs;  // By upper tier.
  Demand demand;

  // All else on which the choices of `addresses` that are `settled` depend.
  struct Conditions {
    std::weak_ptr<const Measurements> measurements;
    std::vector<bool> eligible;  // By PoP.
    Stability stability;
  };
  Conditions settled_under;

  // Returns the choice of `selection`, or an empty one if there is none.
  StickyChoice Of(const OriginId& selection) const {
    return IsAddress(selection) ? Lookup(addresses, selection.address) : Lookup(others, selection);
  }
  StickyChoice OfRegion(const std::string& region) const { return Lookup(regions, region); }

  // Returns `facts`, with `placed_by_timings` as the address's choice has it.
  AddressFacts Apply(AddressFacts facts) const {
    if (facts.timings == nullptr) return facts;
    if (const BackendChoice backend = Of(SelectionIdOf(facts)).backend;
        backend != BackendChoice::kNone) {
      facts.placed_by_timings = backend != BackendChoice::kSpread;
    }
    return facts;
  }

  StickyChoice& operator[](const OriginId& selection) {
    return IsAddress(selection) ? addresses[selection.address] : others[selection];
  }

  // Returns whether the choice of `selection` belongs in `addresses`.
  static bool IsAddress(const OriginId& selection) {
    return selection.zone.empty() && !selection.named();
  }

 private:
  static StickyChoice Lookup(const auto& choices, const auto& key) {
    const auto found = choices.find(key);
    return found == choices.end() ? StickyChoice() : found->second;
  }
};

// Reads the choices of addresses that come in rising order, with one search for them all.
class StickyChoiceCursor {
 public:
  StickyChoiceCursor(const StickyChoices& choices, IpAddress first)
      : next_(choices.addresses.lower_bound(first)), end_(choices.addresses.end()) {}

  // Returns the choice of `address`, or an empty one if there is none.
  StickyChoice Of(IpAddress address) {
    while (next_ != end_ && next_->first < address) ++next_;
    return next_ != end_ && next_->first == address ? next_->second : StickyChoice();
  }

 private:
  absl::btree_map<IpAddress, StickyChoice>::const_iterator next_;
  absl::btree_map<IpAddress, StickyChoice>::const_iterator end_;
};

}  // namespace uptier
