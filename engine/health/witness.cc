#include "engine/health/witness.h"

#include <algorithm>

#include "base/text.h"

namespace uptier {
namespace {

size_t CountDistinct(auto values) {
  std::ranges::sort(values);
  return std::unique(values.begin(), values.end()) - values.begin();
}

}  // namespace

WitnessSet MakeWitnessSet(const Inventory& pops, std::span<const Witness> outside) {
  WitnessSet witness_set;
  for (PopId id = 0; id < pops.size(); ++id) {
    const Pop& pop = pops[id];
    witness_set[FoldCase(pop.name)] = {
        pop.name, FoldCase(pop.facility), FoldCase(pop.contour), pop.asn, pop.ipv6, true};
  }
  for (const Witness& witness : outside) witness_set.emplace(FoldCase(witness.name), witness);
  return witness_set;
}

size_t CountFailureDomains(std::span<const Witness* const> witnesses) {
  std::vector<string_view> facilities;
  std::vector<uint32_t> networks;
  for (const Witness* witness : witnesses) {
    facilities.emplace_back(witness->facility);
    if (witness->asn != 0) networks.push_back(witness->asn);
  }
  const size_t unnumbered = witnesses.size() - networks.size();
  return std::min(CountDistinct(std::move(facilities)),
                  CountDistinct(std::move(networks)) + unnumbered);
}

}  // namespace uptier
