#include "engine/plan/eligibility.h"

#include <algorithm>

namespace uptier {

Eligibility Eligibility::For(IpAddress address, std::span<const ProbeSummary> summaries) const {
  Eligibility narrowed = *this;
  narrowed.needs_ipv6_ = !address.is_v4();
  // An origin that answers nobody is down or ignores probes. That says nothing about any one PoP.
  if (std::ranges::any_of(summaries, &ProbeSummary::answered)) {
    narrowed.summaries_ = summaries;
  }
  return narrowed;
}

Eligibility Eligibility::Without(std::span<const PopId> out) const {
  Eligibility narrowed = *this;
  narrowed.out_ = out;
  return narrowed;
}

Ineligibility Eligibility::WhyIneligible(PopId pop) const {
  if (pops_->ContourOf(pop) != contour_) return Ineligibility::kOtherContour;
  if ((*pops_)[pop].tier == 3) return Ineligibility::kTier3;
  if ((*known_)[pop] != Ineligibility::kNone) return (*known_)[pop];
  if (std::ranges::count(out_, pop) > 0) return Ineligibility::kOut;
  if (needs_ipv6_ && !(*pops_)[pop].ipv6) return Ineligibility::kNoIpv6;
  const ProbeSummary* summary = FindSummary(summaries_, pop);
  return summary != nullptr && !summary->answered() ? Ineligibility::kNoAnswer
                                                    : Ineligibility::kNone;
}

}  // namespace uptier
