// A PoP is *eligible* if it may be an origin's upper tier right now.

#pragma once

#include <algorithm>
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
  kDown,    // The operator has drained the PoP, or listed it as down.
  kNoNode,  // The fleet has nodes, and none of this PoP's is in use.
  kOtherContour,
  kUnproven,  // The PoP is new, and witnesses have yet to reach it.
  kOut,       // Witnesses, or the asking edge, cannot reach the PoP.
  kNoIpv6,
  kNoAnswer,  // All its probes were lost while another PoP's were answered, as by a firewall.
};

// Tells which PoPs are eligible. A view, which must not outlive the arguments that it was made or
// narrowed with.
class Eligibility {
 public:
  // Makes the eligibility for no address in particular, as for a region. `known` has an element for
  // each PoP: why it is already known to be ineligible, or kNone.
  Eligibility(const Inventory& pops, ContourId contour, const std::vector<Ineligibility>& known)
      : pops_(&pops), contour_(contour), known_(&known) {}

  // Returns a copy in which the PoPs of `out` are ineligible, in place of any earlier `out`.
  Eligibility Without(std::span<const PopId> out) const;

  ContourId contour() const { return contour_; }

  // Returns a copy in which the PoPs that are known to be unable to reach `address` are ineligible.
  // `summaries` are the probes of that address.
  Eligibility For(IpAddress address, std::span<const ProbeSummary> summaries) const;

  Ineligibility WhyIneligible(PopId pop) const {
    if (pops_->ContourOf(pop) != contour_) return Ineligibility::kOtherContour;
    if ((*pops_)[pop].tier == 3) return Ineligibility::kTier3;
    if ((*known_)[pop] != Ineligibility::kNone) return (*known_)[pop];
    if (std::ranges::count(out_, pop) > 0) return Ineligibility::kOut;
    if (needs_ipv6_ && !(*pops_)[pop].ipv6) return Ineligibility::kNoIpv6;
    const ProbeSummary* summary = summaries_.empty() ? nullptr : FindSummary(summaries_, pop);
    return summary != nullptr && !summary->answered() ? Ineligibility::kNoAnswer
                                                      : Ineligibility::kNone;
  }
  bool Allows(PopId pop) const { return WhyIneligible(pop) == Ineligibility::kNone; }

 private:
  const Inventory* pops_;
  ContourId contour_;
  const std::vector<Ineligibility>* known_;
  std::span<const PopId> out_;
  bool needs_ipv6_ = false;
  std::span<const ProbeSummary> summaries_;  // Empty unless some, and not all, got an answer.
};

}  // namespace uptier
