// Which PoPs may serve an origin right now.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/ip.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier {

// Why a PoP is passed over, whatever the basis.
enum class Ineligibility : uint8_t {
  kNone,
  kTier3,
  kDown,
  kNoNode,  // The fleet has nodes, and none of this PoP's is in use.
  kOtherContour,
  kUnproven,  // It is new, and witnesses have yet to reach it.
  kOut,       // Witnesses, or the asking edge, cannot reach it.
  kNoIpv6,
  kNoAnswer,  // All its probes were lost while another PoP's were answered, as by a firewall.
};

// A view: it must not outlive its arguments.
class Eligibility {
 public:
  // For a region as a whole. `known` has what is already known to be in each PoP's way.
  Eligibility(const Inventory& pops, ContourId contour, const std::vector<Ineligibility>& known)
      : pops_(&pops), contour_(contour), known_(&known) {}

  // Narrowed to the PoPs that are not `out`.
  Eligibility Without(std::span<const PopId> out) const;

  ContourId contour() const { return contour_; }

  // Narrowed to the PoPs that are not known to be unable to reach `address`.
  Eligibility For(IpAddress address, std::span<const ProbeSummary> summaries) const;

  Ineligibility WhyIneligible(PopId pop) const;
  bool Allows(PopId pop) const { return WhyIneligible(pop) == Ineligibility::kNone; }

 private:
  const Inventory* pops_;
  ContourId contour_;
  const std::vector<Ineligibility>* known_;
  std::span<const PopId> out_;
  bool needs_ipv6_ = false;
  std::span<const ProbeSummary> summaries_;
};

}  // namespace uptier
