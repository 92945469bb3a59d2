#include "engine/plan/pins.h"

#include "base/stable_hash.h"

namespace uptier {

void OriginPins::Set(const OriginId& origin, const NamedPin& pin) {
  const auto hash = [&](const NamedPin& of) -> uint64_t {
    if (of.empty()) return 0;
    return Scramble(StableHash(absl::StrCat(origin.ToString(), " ", of.primary, " ", of.fallback)));
  };
  fingerprint_ += hash(pin) - hash(Of(origin));
  pin.empty() ? pins_.Erase(origin) : pins_.Set(origin, pin);
}

const NamedPin& OriginPins::Of(const OriginId& origin) const {
  static const NamedPin kNone;
  const NamedPin* found = pins_.Find(origin);
  return found == nullptr ? kNone : *found;
}

Pin OriginPins::For(const OriginId& origin, const Inventory& pops) const {
  if (pins_.empty()) return {};
  const NamedPin* found = pins_.Find(origin);
  if (found == nullptr && !origin.named()) found = pins_.Find({origin.address});
  return found == nullptr ? Pin() : found->In(pops);
}

}  // namespace uptier
