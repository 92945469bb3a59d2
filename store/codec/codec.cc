// Encodes and decodes the blobs that have one part: the inventory, the ranges and the operator
// state.

#include "store/codec/codec.h"

#include <algorithm>

#include "store/codec/deployment_codec.h"
#include "stored.pb.h"

namespace uptier {
namespace {

void SetPlace(const std::optional<Location>& location, auto& message) {
  if (!location) return;
  message.mutable_place()->set_latitude(location->latitude());
  message.mutable_place()->set_longitude(location->longitude());
}

std::optional<Location> PlaceOf(const auto& message) {
  if (!message.has_place()) return std::nullopt;
  return Location(message.place().latitude(), message.place().longitude());
}

template <typename Message>
absl::StatusOr<Message> Parse(const Blob& blob) {
  if (Message message; blob.size() == 1 && message.ParseFromString(blob.front())) return message;
  return Undecodable();
}

}  // namespace

Blob Encode(const Inventory& pops) {
  stored::Fleet fleet;
  for (PopId id = 0; id < pops.size(); ++id) {
    const Pop& pop = pops[id];
    stored::Fleet::Pop& out = *fleet.add_pops();
    out.set_name(pop.name);
    SetPlace(pop.location, out);
    out.set_tier(pop.tier);
    out.set_facility(pop.facility);
    out.set_contour(pop.contour);
    out.set_asn(pop.asn);
    out.set_city(pop.city);
    out.set_country(pop.country);
    out.set_ipv6(pop.ipv6);
    if (pop.capacity) out.set_capacity(*pop.capacity);
  }
  return {fleet.SerializeAsString()};
}

absl::StatusOr<Inventory> DecodeInventory(const Blob& blob) {
  ASSIGN_OR_RETURN(const auto fleet, Parse<stored::Fleet>(blob));
  std::vector<Pop> pops;
  for (const stored::Fleet::Pop& pop : fleet.pops()) {
    pops.push_back({pop.name(), PlaceOf(pop), pop.tier(), pop.facility(), pop.contour(), pop.asn(),
                    pop.city(), pop.country(), pop.ipv6()});
    if (pop.has_capacity()) pops.back().capacity = pop.capacity();
  }
  return Inventory(std::move(pops));
}

Blob Encode(const RangeTable& ranges) {
  stored::Ranges message;
  for (const Region& region : ranges.catalogue().regions()) {
    stored::Ranges::Region& out = *message.add_regions();
    out.set_name(region.name);
    SetPlace(region.location, out);
    out.set_city(region.city);
    out.set_country(region.country);
  }
  for (const Range& range : ranges.ranges()) {
    stored::Ranges::Range& out = *message.add_ranges();
    out.set_prefix(range.prefix.ToString());
    out.set_vendor(range.vendor);
    out.set_region(range.region + 1);  // kNoRegion wraps to 0.
    out.set_parent_region(range.parent_region + 1);
  }
  return {message.SerializeAsString()};
}

absl::StatusOr<RangeTable> DecodeRanges(const Blob& blob, const Catalogue& more) {
  ASSIGN_OR_RETURN(const auto message, Parse<stored::Ranges>(blob));
  std::vector<Region> regions;
  for (const stored::Ranges::Region& region : message.regions()) {
    regions.push_back({region.name(), PlaceOf(region), region.city(), region.country()});
  }
  Catalogue catalogue = more.With(regions);
  const auto id_of = [&](uint32_t number) {
    return number == 0 ? kNoRegion : catalogue.Find(regions[number - 1].name);
  };
  std::vector<Range> ranges;
  for (const stored::Ranges::Range& range : message.ranges()) {
    const absl::StatusOr<IpPrefix> prefix = IpPrefix::Parse(range.prefix());
    if (!prefix.ok() || std::max(range.region(), range.parent_region()) > regions.size()) {
      return Undecodable();
    }
    ranges.push_back(
        {*prefix, range.vendor(), id_of(range.region()), id_of(range.parent_region())});
  }
  return RangeTable(std::move(catalogue), std::move(ranges));
}

Blob Encode(const OperatorState& operator_state) {
  stored::Controls message;
  for (const auto& [region, pin] : operator_state.region_pins) {
    stored::Controls::Pin& out = *message.add_pins();
    out.set_primary(pin.primary);
    out.set_fallback(pin.fallback);
    out.set_region(region);
  }
  for (const std::string& pop : operator_state.drained) message.add_drained(pop);
  message.set_frozen(operator_state.frozen);
  if (operator_state.health != Health())
    *message.mutable_health() = ToStored(operator_state.health);
  if (operator_state.deployment != Deployment())
    *message.mutable_deployment() = ToStored(operator_state.deployment);
  return {message.SerializeAsString()};
}

absl::StatusOr<OperatorState> DecodeOperatorState(const Blob& blob) {
  ASSIGN_OR_RETURN(const auto message, Parse<stored::Controls>(blob));
  OperatorState operator_state = {.drained = {message.drained().begin(), message.drained().end()},
                                  .frozen = message.frozen()};
  ASSIGN_OR_RETURN(operator_state.deployment, FromStored(message.deployment()));
  operator_state.health = FromStored(message.health());
  for (const stored::Controls::Pin& pin : message.pins()) {
    if (!pin.region().empty())
      operator_state.region_pins[pin.region()] = {pin.primary(), pin.fallback()};
  }
  return operator_state;
}

absl::StatusOr<OriginPins> DecodeSchema3Pins(const Blob& blob) {
  ASSIGN_OR_RETURN(const auto message, Parse<stored::Controls>(blob));
  OriginPins pins;
  for (const stored::Controls::Pin& pin : message.pins()) {
    if (!pin.region().empty()) continue;
    ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(pin.ip(), pin.zone()));
    pins.Set(origin, {pin.primary(), pin.fallback()});
  }
  return pins;
}

}  // namespace uptier
