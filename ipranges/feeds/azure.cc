// Azure's ServiceTags_Public.json.

#include "absl/strings/match.h"
#include "base/timestamp.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {

std::optional<absl::Time> DateInAzureName(string_view name) {
  const size_t start = name.rfind("ServiceTags_");
  if (start == string_view::npos) return std::nullopt;
  const string_view stem = name.substr(start, name.find('.', start) - start);
  const string_view digits = stem.substr(stem.rfind('_') + 1, 8);
  if (digits.size() != 8) return std::nullopt;
  const absl::StatusOr<absl::Time> date = ParseTimestamp(
      absl::StrCat(digits.substr(0, 4), "-", digits.substr(4, 2), "-", digits.substr(6)));
  return date.ok() ? std::optional(*date) : std::nullopt;
}

bool IsAzure(const JsonValue& root) {
  return AnyHasMember(ArrayMember(root, "values"), "properties");
}

absl::Status ParseAzure(const JsonDocument& json, FeedBuilder& feed) {
  feed.SetVersion(VersionMember(json.root(), "changeNumber"));
  feed.OfferDate(DateInAzureName(feed.source()).value_or(absl::UnixEpoch()));
  for (const JsonValue& tag : ArrayMember(json.root(), "values")) {
    const JsonValue* properties = FindMember(tag, "properties");
    if (properties == nullptr || !properties->IsObject()) {
      feed.Skip(json.LineOf(tag), "a service tag has no properties", "list");
      continue;
    }
    const bool front_door =
        absl::EqualsIgnoreCase(StringMember(tag, "name"), "AzureFrontDoor.Frontend");
    // The region is not taken from the suffix of the tag's name, which is often no region at all.
    const string_view region = StringMember(*properties, "region");
    // Other tags with no region are sums over regions, and say nothing about any one address.
    if (region.empty() && !front_door) continue;
    for (const JsonValue& prefix : ListMember(json, *properties, "addressPrefixes", feed)) {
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
