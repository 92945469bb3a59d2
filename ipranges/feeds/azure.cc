// Azure's ServiceTags_Public.json.

#include "absl/strings/match.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {

bool IsAzure(const JsonValue& root) {
  return AnyHasMember(ArrayMember(root, "values"), "properties");
}

absl::Status ParseAzure(const JsonDocument& json, FeedBuilder& feed) {
  feed.SetVersion(VersionMember(json.root(), "changeNumber"));
  for (const JsonValue& tag : ArrayMember(json.root(), "values")) {
    const JsonValue* properties = FindMember(tag, "properties");
    if (properties == nullptr) continue;
    const bool front_door =
        absl::EqualsIgnoreCase(StringMember(tag, "name"), "AzureFrontDoor.Frontend");
    // The region is not taken from the suffix of the tag's name, which is often no region at all.
    const string_view region = StringMember(*properties, "region");
    // Other tags with no region are sums over regions, and say nothing about any one address.
    if (region.empty() && !front_door) continue;
    for (const JsonValue& prefix : ArrayMember(*properties, "addressPrefixes")) {
      if (front_door) {
        feed.AddFrontDoor(json.LineOf(prefix), AsString(prefix));
      } else {
        feed.AddRegional(json.LineOf(prefix), AsString(prefix), region);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace uptier
