// Google Cloud's cloud.json.

#include "absl/strings/match.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {

bool IsGcp(const JsonValue& root) {
  const std::span<const JsonValue> entries = ArrayMember(root, "prefixes");
  return AnyHasMember(entries, "ipv4Prefix") || AnyHasMember(entries, "ipv6Prefix");
}

absl::Status ParseGcp(const JsonDocument& json, FeedBuilder& feed) {
  const std::span<const JsonValue> entries = ArrayMember(json.root(), "prefixes");
  if (!AnyHasMember(entries, "scope")) {
    return BadInput(feed.source(), ":", json.LineOf(entries.front()),
                    ": this is goog.json, which lists all of Google with no scope for any prefix: "
                    "use cloud.json");
  }
  feed.SetVersion(VersionMember(json.root(), "syncToken"));
  for (const JsonValue& entry : entries) {
    string_view prefix = StringMember(entry, "ipv4Prefix");
    if (prefix.empty()) prefix = StringMember(entry, "ipv6Prefix");
    const string_view scope = StringMember(entry, "scope");
    if (absl::EqualsIgnoreCase(scope, "global")) {
      feed.AddFrontDoor(json.LineOf(entry), prefix);
    } else {
      feed.AddRegional(json.LineOf(entry), prefix, scope);
    }
  }
  return absl::OkStatus();
}

}  // namespace uptier
