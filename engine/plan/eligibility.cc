#include "engine/plan/eligibility.h"

#include <algorithm>

namespace uptier {

Eligibility Eligibility::For(IpAddress address, std::span<const ProbeSummary> summaries) const {
  Eligibility narrowed = *this;
  narrowed.needs_ipv6_ = !address.is_v4();
  // An origin that answers nobody is down or ignores probes. That says nothing about any one PoP.
  if (std::ranges::any_of(summaries, &ProbeSummary::answered)) {
    if (std::ranges::all_of(summaries, &ProbeSummary::answered)) summaries = {};
    narrowed.summaries_ = summaries;
  }
  return narrowed;
}

Eligibility Eligibility::Without(std::span<const PopId> out) const {
  Eligibility narrowed = *this;
  narrowed.out_ = out;
  return narrowed;
}

}  // namespace uptier
