#include "report/lookup_output.h"

#include "report/json_lines.h"

namespace uptier {
namespace {

// What the ranges say about one address. Every field is empty if no prefix matches.
struct Match {
  std::string prefix;
  string_view vendor;
  bool front_door = false;
  string_view region;
  string_view parent_region;
  string_view city;
  string_view country;
  std::optional<Location> location;
};

Match FindMatch(const RangeTable& ranges, IpAddress address) {
  const Range* range = ranges.Find(address);
  if (range == nullptr) return {};
  Match match = {range->prefix.ToString(), range->vendor, range->front_door()};
  if (range->front_door()) return match;
  const Region& region = ranges.catalogue()[range->region];
  match.region = region.name;
  match.parent_region = ranges.catalogue().NameOf(range->parent_region);
  match.city = region.city;
  match.country = region.country;
  match.location = region.location;
  return match;
}

void WriteFields(IpAddress address, const Match& match, JsonWriter& json) {
  json.Field("ip", address.ToString());
  json.Field("region", match.region);
  json.Field("prefix", match.prefix);
  json.Field("vendor", match.vendor);
  json.Field("front_door", match.front_door);
  json.Field("parent_region", match.parent_region);
  json.Field("city", match.city);
  json.Field("country", match.country);
  if (match.location) {
    json.Field("latitude", match.location->latitude());
    json.Field("longitude", match.location->longitude());
  }
}

}  // namespace

void PrintLookups(const RangeTable& ranges, std::span<const IpAddress> addresses, Format format,
                  std::ostream& out) {
  if (format == Format::kJson) {
    JsonLines lines(out);
    for (const IpAddress address : addresses) {
      lines.Add([&](JsonWriter& json) { WriteFields(address, FindMatch(ranges, address), json); });
    }
    lines.Finish();
    out << '\n';
    return;
  }
  Table table(
      out, format,
      {"ip", "region", "prefix", "vendor", "front_door", "parent_region", "city", "country"});
  for (const IpAddress address : addresses) {
    const Match match = FindMatch(ranges, address);
    table.Add({address.ToString(), match.region, match.prefix, match.vendor,
               match.front_door ? "yes" : "no", match.parent_region, match.city, match.country});
  }
  table.Finish();
}

}  // namespace uptier
