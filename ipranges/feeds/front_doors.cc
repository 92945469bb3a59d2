// The JSON in which Cloudflare (/client/v4/ips) and Fastly (/public-ip-list) list their networks.
// Every prefix is a front door.

#include "absl/strings/match.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {
namespace {

constexpr const char* kCloudflareLists[] = {"ipv4_cidrs", "ipv6_cidrs", "jdcloud_cidrs"};
constexpr const char* kFastlyLists[] = {"addresses", "ipv6_addresses"};

// Returns the result of an API reply, or `root` itself if a client has already unwrapped it.
const JsonValue& CloudflareResult(const JsonValue& root) {
  const JsonValue* result = FindMember(root, "result");
  return result == nullptr ? root : *result;
}

bool ListsPrefixes(const JsonValue& object, std::span<const char* const> lists) {
  const auto has_length = [](const JsonValue& text) {
    return absl::StrContains(AsString(text), '/');
  };
  return std::ranges::any_of(lists, [&](const char* list) {
    return std::ranges::any_of(ArrayMember(object, list), has_length);
  });
}

void AddFrontDoors(const JsonDocument& json, const JsonValue& object,
                   std::span<const char* const> lists, FeedBuilder& feed) {
  for (const char* list : lists) {
    for (const JsonValue& prefix : ListMember(json, object, list, feed)) {
      feed.AddFrontDoor(json.LineOf(prefix), AsString(prefix));
    }
  }
}

}  // namespace

bool IsCloudflare(const JsonValue& root) {
  return ListsPrefixes(CloudflareResult(root), kCloudflareLists);
}

absl::Status ParseCloudflare(const JsonDocument& json, FeedBuilder& feed) {
  AddFrontDoors(json, CloudflareResult(json.root()), kCloudflareLists, feed);
  return absl::OkStatus();
}

bool IsFastly(const JsonValue& root) { return ListsPrefixes(root, kFastlyLists); }

absl::Status ParseFastly(const JsonDocument& json, FeedBuilder& feed) {
  AddFrontDoors(json, json.root(), kFastlyLists, feed);
  return absl::OkStatus();
}

}  // namespace uptier
