// A *pin* is the operator's choice of upper tiers for an origin or a region. A PoP that cannot
// serve is still passed over, and the usual rules supply what is then missing.

#pragma once

#include <cstdint>
#include <string>

#include "base/persistent_map.h"
#include "model/inventory.h"
#include "model/origin_id.h"

namespace uptier {

struct Pin {
  PopId primary = kNoPop;
  PopId fallback = kNoPop;

  bool operator==(const Pin&) const = default;
};

// A pin with its PoPs by name, so that it outlives any one inventory. With no primary, it stands
// for no pin.
struct NamedPin {
  std::string primary;
  std::string fallback;  // May be empty.

  bool empty() const { return primary.empty(); }
  Pin In(const Inventory& pops) const { return {pops.Find(primary), pops.Find(fallback)}; }

  bool operator==(const NamedPin&) const = default;
};

// The pins of origins. Copies share what they have not changed.
class OriginPins {
 public:
  // Sets the origin's pin, or deletes it if `pin` is empty.
  void Set(const OriginId& origin, const NamedPin& pin);

  // Returns the pin that is on exactly this id, which may be empty.
  const NamedPin& Of(const OriginId& origin) const;

  // Returns the origin's own pin, or else its address's pin for every zone, or else an empty pin.
  Pin For(const OriginId& origin, const Inventory& pops) const;

  const PersistentMap<OriginId, NamedPin>& all() const { return pins_; }

  // Returns a hash of all the pins, which does not depend on the order in which they were set.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  PersistentMap<OriginId, NamedPin> pins_;
  uint64_t fingerprint_ = 0;
};

}  // namespace uptier
