// The service's configuration. examples/uptier.toml explains each setting.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/endpoint.h"
#include "ipranges/fetch/source.h"
#include "service/config/failover_config.h"
#include "store/files/input_files.h"

namespace uptier {

// The settings of the gRPC and HTTP ports. A change to any of them reopens the ports.
struct ListenConfig {
  Endpoint grpc = {"127.0.0.1", 7400};
  Endpoint http = {"127.0.0.1", 7401};
  bool behind_tls_proxy = false;
  int64_t max_body_bytes = 1 << 20;
  int64_t max_connections = 512;
  int64_t max_streams = 16384;
  absl::Duration request_timeout = absl::Seconds(10);

  bool operator==(const ListenConfig&) const = default;
};

struct Config {
  std::string source;  // The file that it was read from, if any.
  std::string state;
  std::string database;  // A PostgreSQL URL, or empty.
  InputFiles files;
  ListenConfig listen;

  std::string tls_certificate;
  std::string tls_private_key;
  std::string tls_pop_ca;
  std::string tls_pop_ca_key;
  absl::Duration node_lifetime = absl::Hours(90 * 24);  // Of a joined node's certificate.
  std::string admin_token_file;
  std::string admin_token_sha256;

  absl::Duration round_interval = absl::Minutes(15);
  absl::Duration window = absl::Hours(24);
  int64_t rounds_kept = 96;
  int64_t history_bytes = int64_t{2} << 30;

  absl::Duration lease = absl::Seconds(10);
  std::string selection_mode = kEnforced;
  Stability stability;
  FailoverConfig failover;
  ContourConfig contour;

  std::string record_folder;
  absl::Duration record_keep = absl::Hours(7 * 24);

  bool zones_may_add_origins = true;
  absl::Duration least_ttl = absl::Seconds(30);

  bool fetch_enabled = true;
  absl::Duration fetch_interval = absl::Hours(4);
  std::string fetch_ca_file;
  std::vector<FeedSource> feeds;

  int64_t zone_requests_per_second = 200;
  int64_t pop_requests_per_second = 50'000;
  int64_t max_origins = 2'000'000;
  int64_t origins_per_zone = 1000;
  int64_t max_samples = 100'000'000;

  std::string log_level = "info";

  // Returns the configured feeds. If neither feeds nor range files are configured, returns the
  // default feeds of the four clouds.
  std::vector<FeedSource> ActiveFeeds() const;

  // Returns the feeds to download: the active ones, or none if fetching is disabled.
  std::vector<FeedSource> FetchedFeeds() const {
    return fetch_enabled ? ActiveFeeds() : std::vector<FeedSource>();
  }

  WindowOptions window_options() const;

  // Calls `visit` on the path of each file that the configuration names, except range files and
  // `source`.
  void ForEachFile(absl::FunctionRef<void(std::string& path)> visit);

  // Resolves every relative path against `folder`.
  void ResolvePaths(const std::string& folder);

  // Returns an error if a setting is missing or out of range, or if settings conflict.
  absl::Status Validate() const;
};

// Returns an error if the service follows a main one, whose next update would undo an edit of a
// zone.
absl::Status CheckOwnsZones(const Config& config);

// Returns OutOfRange if a zone may not have `count` named origins.
absl::Status CheckQuota(const Zone& zone, int64_t count, const Config& config);

}  // namespace uptier
