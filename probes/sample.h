// A *probe* measures the round trip from a PoP to a *target*, and a *sample* is its result.

#pragma once

#include <optional>
#include <string>
#include <variant>

#include "absl/time/time.h"
#include "base/ip.h"
#include "model/inventory.h"
#include "model/zone.h"

namespace uptier {

// No prober waits ten minutes for an answer, so a larger figure is in the wrong unit.
inline constexpr double kMaxProbeMs = 600'000;

// An origin's address, or another PoP.
using Target = std::variant<IpAddress, PopId>;

// Returns the target that `text` names: an address that an origin may have, or a PoP in `pops`.
absl::StatusOr<Target> ParseTarget(string_view text, const Inventory& pops);

std::string TargetName(const Target& target, const Inventory& pops);

struct Sample {
  PopId pop = kNoPop;
  Target target;
  float rtt_ms = 0;                // Zero or less is a loss, never a fast answer.
  std::optional<absl::Time> time;  // A sample with no time is always current.
  std::optional<float> ttfb_ms;    // The time to the first byte, if the probe was a request.
  Zone zone;                       // The customer whose origin was probed, if that is known.
};

}  // namespace uptier
