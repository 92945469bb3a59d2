// Oracle Cloud's public_ip_ranges.json.

#include "base/timestamp.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {

bool IsOci(const JsonValue& root) {
  const std::span<const JsonValue> regions = ArrayMember(root, "regions");
  return AnyHasMember(regions, "cidrs") || AnyHasMember(regions, "ipv6_cidrs");
}

absl::Status ParseOci(const JsonDocument& json, FeedBuilder& feed) {
  if (const auto updated = ParseTimestamp(StringMember(json.root(), "last_updated_timestamp"));
      updated.ok()) {
    feed.SetVersion(absl::ToUnixSeconds(*updated));
    feed.OfferDate(*updated);
  }
  for (const JsonValue& region : ArrayMember(json.root(), "regions")) {
    if (!region.IsObject()) {
      feed.Skip(json.LineOf(region), "a region is not an object", "list");
      continue;
    }
    for (const char* family : {"cidrs", "ipv6_cidrs"}) {
      for (const JsonValue& entry : ListMember(json, region, family, feed)) {
        feed.AddRegional(json.LineOf(entry), StringMember(entry, "cidr"),
                         StringMember(region, "region"));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace uptier
