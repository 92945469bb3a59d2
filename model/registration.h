// A *registration* is a named origin as its customer describes it: a hostname, and the *members*
// that serve it. Each member is in one *server group*, and an edge uses one group at a time.

#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/endpoint.h"
#include "ipranges/catalogue.h"
#include "model/inventory.h"
#include "model/zone.h"

namespace uptier {

// Names one of an origin's server groups: the main one, its standby, or one contour's copy.
struct ServerGroup {
  std::string contour;  // In lower case.
  bool standby = false;

  bool is_main() const { return contour.empty() && !standby; }

  auto operator<=>(const ServerGroup&) const = default;
};

inline const ServerGroup kStandbyGroup = {.standby = true};

// The value of Registration::webhook that lets the witnesses switch an origin with no
// acknowledgement.
inline constexpr string_view kNoWebhook = "none";

// One server of an origin, or one name that stands for several.
struct Member {
  std::string name;   // An IP address or a DNS name.
  uint32_t port = 0;  // 0 stands for the scheme's default port.
  uint32_t weight = 1;
  ServerGroup group;

  // Reads NAME, NAME:PORT or [IPV6]:PORT. Normalize checks the name.
  static absl::StatusOr<Member> Parse(string_view text);

  std::string endpoint() const { return Endpoint{name, static_cast<uint16_t>(port)}.ToString(); }

  auto operator<=>(const Member&) const = default;
};

struct Registration {
  static constexpr size_t kMaxMembers = 32;
  static constexpr size_t kMaxWeight = 1000;
  static constexpr size_t kMaxBypassPaths = 16;
  static constexpr uint32_t kMaxTimeoutSeconds = 3600;
  static constexpr uint64_t kMaxUploadBytes = uint64_t{64} << 30;

  Zone zone;
  std::string hostname;         // What clients ask for. It may be a wildcard.
  std::vector<Member> members;  // Sorted by group. Several in one group make a pool.

  // How the members are asked. Normalize fills in whichever are empty, but plain HTTP has no `sni`.
  // Either name may be the origin's own wildcard, which stands for the name that the client sent.
  std::string scheme;
  std::string host_header;
  std::string sni;

  std::string bucket_region;        // "vendor:region", for a bucket whose endpoint names none.
  std::string probe_path;           // Where the prober may send an uncached request.
  std::vector<std::string> bypass;  // Path prefixes that go straight to the origin.

  // The URL that must acknowledge an automatic switch, or kNoWebhook. If this is empty, the origin
  // is never switched automatically.
  std::string webhook;
  bool auto_failback = false;

  uint32_t timeout_seconds = 0;   // How long the origin may be silent. 0 leaves it to each node.
  uint64_t max_upload_bytes = 0;  // The largest request body. 0 leaves it to each node.
  std::string path_prefix;        // Put before every path that is sent. It has no final slash.
  bool upper_tiers_only = false;  // No other PoP connects. See engine/plan/origin_access.h.

  bool has_standby() const {
    return std::ranges::count(members, kStandbyGroup, &Member::group) > 0;
  }
  bool has_webhook_url() const { return !webhook.empty() && webhook != kNoWebhook; }
  bool https() const { return scheme == "https"; }

  // Set `timeout_seconds` and `max_upload_bytes` from text such as "90s" and "100MB". Empty text
  // changes nothing.
  absl::Status ParseTimeout(string_view text);
  absl::Status ParseMaxUpload(string_view text);

  // Returns the members' names that are DNS names, and so need resolving.
  std::set<std::string> DnsNames() const;

  // Returns the bucket's region, as declared or as the main members' endpoints all name it. Returns
  // "" if the origin is not a bucket, or its region is unknown.
  std::string BucketRegion() const;

  bool operator==(const Registration&) const = default;
};

// Checks every field, and returns the one canonical form, with the defaults filled in.
absl::StatusOr<Registration> Normalize(Registration registration, const Catalogue& catalogue);

// Returns an error if the registration has a copy in a contour that no PoP is in.
absl::Status CheckContours(const Registration& registration, const Inventory& pops);

// Returns an error unless `path` is a plain prefix of URL paths that is short enough, once quoted,
// for any cache's configuration.
absl::Status CheckBypassPath(string_view path);

// Returns an error unless `prefix` is a path_prefix in its canonical form.
absl::Status CheckPathPrefix(string_view prefix);

// Returns an error, with the remedy, if a member is a bucket that the registration could never
// fetch from. Normalize does not check this, since a file or a store may already hold such a one.
absl::Status CheckBuckets(const Registration& registration);

// Returns a sentence for each thing in the registration that is allowed but probably not meant.
std::vector<std::string> RegistrationWarnings(const Registration& registration,
                                              const Catalogue& catalogue);

}  // namespace uptier
