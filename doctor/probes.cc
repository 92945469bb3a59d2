#include "doctor/probes.h"

#include "base/text.h"

namespace uptier::doctor {
namespace {

constexpr size_t kLeastProbingPops = 2;

std::vector<Finding> ProbeFindings(const ChosenOrigin& origin, const Context& context) {
  for (const std::string& address : origin.addresses) {
    v1::ExplainRequest request;
    request.set_ip(address);
    request.set_zone(origin.zone);
    const auto explained = context.Call<v1::ExplainResponse>(request);
    if (!explained.ok()) {
      return {{Check::kProbes, Severity::kWarning, origin.hostname,
               absl::StrCat("not checked: ", explained.status().message()), "Run this again."}};
    }
    const size_t answered = std::ranges::count_if(
        explained->standings(), [](const v1::Standing& pop) { return pop.typical_ms() > 0; });
    if (answered >= kLeastProbingPops) continue;
    const bool are_lost = explained->standings().size() >= int{kLeastProbingPops};
    return {{Check::kProbes, Severity::kWarning, origin.hostname,
             absl::StrCat("too few probes so far: ", Count(answered, "PoP"), " had an answer, and ",
                          kLeastProbingPops, " must"),
             are_lost ? "Let the addresses of `uptier origin allowlist` through its firewall."
                      : "Keep agents running in two PoPs until a round ends, which takes up to 15 "
                        "minutes by default. `uptier replan` ends the round now."}};
  }
  return {};
}

}  // namespace

void CheckProbes(const std::vector<ChosenOrigin>& origins, const Context& context,
                 Findings& findings) {
  AddFromEach(origins.size(), findings,
              [&](size_t i) { return ProbeFindings(origins[i], context); });
  const size_t probed = std::ranges::count_if(
      origins, [](const ChosenOrigin& origin) { return !origin.addresses.empty(); });
  if (probed > 0)
    findings.Pass(Check::kProbes, "enough probes have arrived for " + Count(probed, "origin"));
}

}  // namespace uptier::doctor
