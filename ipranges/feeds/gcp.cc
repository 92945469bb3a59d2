// Google Cloud's cloud.json.

#include "absl/strings/match.h"
#include "base/timestamp.h"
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
  const int64_t milliseconds = VersionMember(json.root(), "syncToken");
  feed.SetVersion(milliseconds);
  // creationTime comes second, because it is in Pacific time and has no offset.
  feed.OfferDate(absl::FromUnixMillis(milliseconds));
  feed.OfferDate(
      ParseTimestamp(StringMember(json.root(), "creationTime")).value_or(absl::UnixEpoch()));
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
