// One probe's result.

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

absl::StatusOr<Target> ParseTarget(string_view text, const Inventory& pops);

std::string TargetName(const Target& target, const Inventory& pops);

struct Sample {
  PopId pop = kNoPop;
  Target target;
  float rtt_ms = 0;                // Zero or less is a loss, never a fast answer.
  std::optional<absl::Time> time;  // A sample with no time is always current.
  std::optional<float> ttfb_ms;
  Zone zone;  // The customer whose origin was probed, if that is known.
};

}  // namespace uptier
