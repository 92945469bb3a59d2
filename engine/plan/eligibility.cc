#include "engine/plan/eligibility.h"

#include <algorithm>

namespace uptier {

Eligibility Eligibility::For(IpAddress address, std::span<const ProbeSummary> summaries) const {
  Eligibility narrowed = *this;
  narrowed.needs_ipv6_ = !address.is_v4();
  // An origin that answers nobody is down or ignores probes. That says nothing about any one PoP.
  const size_t answered = std::ranges::count_if(
      summaries, [](const ProbeSummary& summary) { return summary.answered(); });
  if (answered > 0)
    narrowed.summaries_ = summaries.first(answered < summaries.size() ? summaries.size() : 0);
  return narrowed;
}

Eligibility Eligibility::Without(std::span<const PopId> out) const {
  Eligibility narrowed = *this;
  narrowed.out_ = out;
  return narrowed;
}

}  // namespace uptier
