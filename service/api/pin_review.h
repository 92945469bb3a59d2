// Compares a pin with the decision that the plan then makes, to tell the operator of a pin that
// moves nothing.

#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/plan/plan.h"

namespace uptier::api {

// Reviews the pins of one plan, which must outlive it.
class PinReview {
 public:
  explicit PinReview(const Plan& plan) : plan_(plan) {}

  // Each returns why the plan's pin on exactly this target does not apply in full. That is "" if it
  // does, or if there is no pin.
  std::string OfOrigin(const OriginId& origin);
  std::string OfRegion(const std::string& region) const;

  // Returns the id that holds the pin which covers `origin`: its own, its address's in the zone, or
  // that address's for every zone. Returns nullopt if no pin covers it.
  std::optional<OriginId> HolderFor(const OriginId& origin) const;

 private:
  // Returns whether anything but a pin names `zone`.
  bool IsKnown(const Zone& zone);

  const Plan& plan_;
  std::map<Zone, bool> known_;  // Kept, since an answer may take a scan of the probes.
};

}  // namespace uptier::api
