#include "service/manifest/live_entries.h"

#include <algorithm>

#include "base/text.h"

namespace uptier {

std::optional<ManifestEntry> LiveEntries::Find(const EntryKey& key) const {
  const Nodes& nodes = operator_state_.deployment.nodes;
  switch (key.type) {
    case EntryType::kNode:
      if (nodes.contains(key.name)) return ManifestEntry{key, nodes.at(key.name)};
      break;
    case EntryType::kOrigin:
      if (const NamedOrigin* origin = overrides_.origins.Find(key.origin))
        return ManifestEntry{key, std::make_shared<const Registration>(origin->registration)};
      break;
    case EntryType::kHint:
      if (const string_view region = overrides_.hints.Find(key.origin); !region.empty())
        return ManifestEntry{key, std::string(region)};
      break;
    case EntryType::kOriginPin:
      if (const NamedPin& pin = overrides_.origin_pins.Of(key.origin); !pin.empty())
        return ManifestEntry{key, pin};
      break;
    case EntryType::kRegionPin:
      if (operator_state_.region_pins.contains(key.name))
        return ManifestEntry{key, operator_state_.region_pins.at(key.name)};
      break;
    case EntryType::kPopDrain:
      for (const std::string& pop : operator_state_.drained) {
        if (FoldCase(pop) == key.name) return ManifestEntry{key, pop};
      }
      break;
    case EntryType::kNodeDrain:
      if (nodes.contains(key.name) && nodes.at(key.name).drained)
        return ManifestEntry{key, key.name};
      break;
  }
  return std::nullopt;
}

Zone LiveEntries::ZoneOf(const std::string& hostname) const {
  const NamedOrigin* origin = overrides_.origins.Find({.hostname = hostname});
  return origin == nullptr ? Zone() : origin->registration.zone;
}

void LiveEntries::ForEach(const ManifestScope& scope,
                          absl::FunctionRef<void(const ManifestEntry&)> visit) const {
  const auto offer = [&](const EntryKey& key) {
    if (!scope.Has(key)) return;
    if (const std::optional<ManifestEntry> entry = Find(key)) visit(*entry);
  };
  const Nodes& nodes = operator_state_.deployment.nodes;
  for (const auto& [name, node] : nodes) offer({EntryType::kNode, {}, name});
  for (const OriginId& id : overrides_.origins.IdsIn({})) offer({EntryType::kOrigin, id});
  overrides_.hints.ForEach([&](const OriginId& id, const std::string&) {
    offer({EntryType::kHint, id});
  });
  for (const auto& [id, pin] : overrides_.origin_pins.all()) offer({EntryType::kOriginPin, id});
  for (const auto& [region, pin] : operator_state_.region_pins)
    offer({EntryType::kRegionPin, {}, region});
  // A PoP whose spelling has changed in the inventory may be drained under both.
  std::set<std::string> drained;
  for (const std::string& pop : operator_state_.drained) drained.insert(FoldCase(pop));
  for (const std::string& pop : drained) offer({EntryType::kPopDrain, {}, pop});
  for (const auto& [name, node] : nodes) offer({EntryType::kNodeDrain, {}, name});
}

std::string LiveEntries::OwnerOf(const EntryKey& key) const {
  if (key.type == EntryType::kNode) {
    const auto found = operator_state_.deployment.nodes.find(key.name);
    return found != operator_state_.deployment.nodes.end() && found->second.from_file
               ? "the nodes file"
               : "";
  }
  if (key.type != EntryType::kOrigin && key.type != EntryType::kHint) return "";
  if (const std::string& main = setup_.config.contour.follow; !main.empty())
    return "the main service " + main;
  if (key.type == EntryType::kHint)
    return setup_.file_hints.Find(key.origin).empty() ? "" : "the hints file";
  return std::ranges::binary_search(setup_.file_origins, key.origin.hostname, {},
                                    &Registration::hostname)
             ? "the origins file"
             : "";
}

}  // namespace uptier
