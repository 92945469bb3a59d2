// AWS's ip-ranges.json.

#include "absl/strings/match.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {
namespace {

void AddEntry(size_t line, string_view prefix, const JsonValue& entry, FeedBuilder& feed) {
  const string_view region = StringMember(entry, "region");
  // A local zone's addresses are listed under its parent region, which can be a continent away.
  const string_view border_group = StringMember(entry, "network_border_group");
  // The entry's "service" does not identify a front door: CloudFront and Global Accelerator have
  // regional prefixes too.
  if (absl::EqualsIgnoreCase(region, "GLOBAL")) {
    feed.AddFrontDoor(line, prefix);
  } else if (border_group.empty() || border_group == region || border_group == "GLOBAL") {
    feed.AddRegional(line, prefix, region);
  } else {
    feed.AddRegional(line, prefix, border_group, region);
  }
}

}  // namespace

bool IsAws(const JsonValue& root) {
  return AnyHasMember(ArrayMember(root, "prefixes"), "ip_prefix") ||
         AnyHasMember(ArrayMember(root, "ipv6_prefixes"), "ipv6_prefix");
}

absl::Status ParseAws(const JsonDocument& json, FeedBuilder& feed) {
  const int64_t seconds = VersionMember(json.root(), "syncToken");
  feed.SetVersion(seconds);
  if (absl::Time created; absl::ParseTime(
          "%Y-%m-%d-%H-%M-%S", StringMember(json.root(), "createDate"), &created, nullptr)) {
    feed.OfferDate(created);
  }
  feed.OfferDate(absl::FromUnixSeconds(seconds));
  for (const JsonValue& entry : ListMember(json, json.root(), "prefixes", feed)) {
    AddEntry(json.LineOf(entry), StringMember(entry, "ip_prefix"), entry, feed);
  }
  for (const JsonValue& entry : ListMember(json, json.root(), "ipv6_prefixes", feed)) {
    AddEntry(json.LineOf(entry), StringMember(entry, "ipv6_prefix"), entry, feed);
  }
  return absl::OkStatus();
}

}  // namespace uptier
