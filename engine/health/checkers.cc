#include "engine/health/checkers.h"

#include <algorithm>

#include "base/runs.h"
#include "base/stable_hash.h"

namespace uptier {

Checkers::Checkers(const WitnessSet& witness_set, std::span<const Observer> present) {
  while (!present.empty()) {
    const auto observers =
        TakeRun(present, [](const Observer& observer) { return observer.witness; });
    if (const auto found = witness_set.find(observers.front().witness);
        found != witness_set.end()) {
      const Witness& witness = found->second;
      by_contour_[witness.contour].push_back({&witness, StableHash(witness.name), observers});
    }
  }
}

std::vector<const Checker*> Checkers::Draw(const CheckTarget& target, const std::string& contour,
                                           size_t most, const Witness* checked) const {
  const auto available = by_contour_.find(contour);
  if (available == by_contour_.end()) return {};
  const uint64_t key = StableHash(target.subject);
  const bool has_ipv4 =
      std::ranges::any_of(target.servers, [](const Server& s) { return s.address.is_v4(); });
  std::vector<std::pair<uint64_t, const Checker*>> drawn;
  for (const Checker& checker : available->second) {
    if ((has_ipv4 || checker.witness->ipv6) && target.IsOpenTo(checker.observers.front().witness) &&
        (checked == nullptr || !checker.witness->SharesFateWith(*checked)))
      drawn.emplace_back(Scramble(key ^ checker.key), &checker);
  }
  std::ranges::sort(drawn);
  std::vector<const Checker*> chosen;
  const auto take = [&](size_t up_to, const auto& wanted) {
    for (const auto& [hash, checker] : drawn) {
      if (chosen.size() >= up_to) break;
      if (wanted(*checker->witness) && std::ranges::count(chosen, checker) == 0)
        chosen.push_back(checker);
    }
  };
  const auto adds_a_domain = [&](const Witness& witness) {
    return std::ranges::none_of(
        chosen, [&](const Checker* taken) { return taken->witness->SharesFateWith(witness); });
  };
  if (drawn.size() <= most) {
    for (const auto& [hash, checker] : drawn) chosen.push_back(checker);
    return chosen;
  }
  // Lone witnesses make up to half of the checkers, since they check from outside the fleet.
  take(most / 2,
       [&](const Witness& witness) { return !witness.in_fleet && adds_a_domain(witness); });
  take(most, adds_a_domain);
  take(most, [](const Witness&) { return true; });
  return chosen;
}

}  // namespace uptier
