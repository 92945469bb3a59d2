#include "model/cutover.h"

#include "base/stable_hash.h"
#include "base/text.h"

namespace uptier {
namespace {

template <typename Key>
std::optional<bool> Lookup(const std::map<Key, bool>& toggles, const Key& key) {
  const auto found = toggles.find(key);
  return found == toggles.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

bool Cutover::Enables(const OriginId& origin, string_view edge) const {
  const std::optional<bool> by_zone = Lookup(zones, origin.zone);
  const std::optional<bool> by_pop = Lookup(pops, FoldCase(edge));
  if (by_zone || by_pop) return by_zone.value_or(true) && by_pop.value_or(true);
  return StableHash(origin.hostname) % 100 < percent;
}

Parents Cutover::ParentsOf(const OriginId& origin, string_view edge) const {
  for (ParentScope scope : {ParentScope{origin.hostname}, {.zone = origin.zone}, {}}) {
    for (const string_view from : {edge, string_view()}) {
      scope.edge = FoldCase(from);
      if (const auto found = parents.find(scope); found != parents.end()) return found->second;
    }
  }
  return {};
}

}  // namespace uptier
