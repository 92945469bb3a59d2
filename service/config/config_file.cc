#include "service/config/config_file.h"

#include <algorithm>
#include <filesystem>

#include "base/format/settings.h"
#include "base/os/files.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr int64_t kFormatVersion = 1;

// Returns the list of settings that both reading and writing follow.
std::vector<Setting> SettingsOf(Config& config) {
  return {
      {"", "state", &config.state},
      {"replicas", "database", &config.database},
      {"replicas", "lease", &config.lease},
      {"files", "pops", &config.files.pops},
      {"files", "probes", &config.files.probes},
      {"files", "hints", &config.files.hints},
      {"files", "origins", &config.files.origins},
      {"files", "nodes", &config.files.nodes},
      {"files", "weights", &config.files.weights},
      {"files", "ranges", &config.files.ranges},
      {"files", "regions", &config.files.regions},
      {"listen", "grpc", &config.listen.grpc},
      {"listen", "http", &config.listen.http},
      {"listen", "behind_tls_proxy", &config.listen.behind_tls_proxy},
      {"tls", "certificate", &config.tls_certificate},
      {"tls", "private_key", &config.tls_private_key},
      {"tls", "pop_ca", &config.tls_pop_ca},
      {"tls", "pop_ca_key", &config.tls_pop_ca_key},
      {"tls", "node_lifetime", &config.node_lifetime},
      {"auth", "admin_token_file", &config.admin_token_file},
      {"auth", "admin_token_sha256", &config.admin_token_sha256},
      {"planning", "interval", &config.round_interval},
      {"planning", "window", &config.window},
      {"planning", "rounds_kept", &config.rounds_kept},
      {"planning", "history_bytes", LargeCount{&config.history_bytes}},
      {"planning", "mode", &config.selection_mode},
      {"failover", "pops", &config.failover.pops},
      {"failover", "origins", &config.failover.origins},
      {"failover", "interval", &config.failover.policy.interval},
      {"failover", "hold", &config.failover.policy.hold},
      {"failover", "grace", &config.failover.policy.grace},
      {"failover", "admission", &config.failover.admission},
      {"failover", "webhook_timeout", &config.failover.webhook_timeout},
      {"failover", "webhook_ca_file", &config.failover.webhook_ca_file},
      {"contour", "sealed", &config.files.sealed_contours},
      {"contour", "name", &config.contour.name},
      {"contour", "follow", &config.contour.follow},
      {"contour", "token_file", &config.contour.token_file},
      {"contour", "ca_file", &config.contour.ca_file},
      {"contour", "interval", &config.contour.interval},
      {"contour", "hosts_inside", &config.contour.hosts_inside},
      {"stability", "least_gain", &config.stability.least_gain},
      {"stability", "least_gain_percent", &config.stability.least_gain_percent},
      {"stability", "least_stay_rounds", &config.stability.least_stay_rounds},
      {"stability", "most_moves_percent", &config.stability.most_moves_percent},
      {"record", "folder", &config.record_folder},
      {"record", "keep", &config.record_keep},
      {"origins", "allow", &config.files.allowed_ranges},
      {"origins", "fleet_ranges", &config.files.fleet_ranges},
      {"origins", "zones_may_add", &config.zones_may_add_origins},
      {"origins", "resolvers", &config.files.resolvers},
      {"origins", "least_ttl", &config.least_ttl},
      {"fetch", "enabled", &config.fetch_enabled},
      {"fetch", "interval", &config.fetch_interval},
      {"fetch", "ca_file", &config.fetch_ca_file},
      {"limits", "max_body_bytes", &config.listen.max_body_bytes},
      {"limits", "max_connections", &config.listen.max_connections},
      {"limits", "max_streams", &config.listen.max_streams},
      {"limits", "request_timeout", &config.listen.request_timeout},
      {"limits", "zone_requests_per_second", &config.zone_requests_per_second},
      {"limits", "pop_requests_per_second", &config.pop_requests_per_second},
      {"limits", "max_origins", &config.max_origins},
      {"limits", "origins_per_zone", &config.origins_per_zone},
      {"limits", "max_samples", LargeCount{&config.max_samples}},
      {"log", "level", &config.log_level},
  };
}

std::vector<Setting> FeedSettings(FeedSource& feed) {
  return {{"", "name", &feed.vendor}, {"", "urls", &feed.urls}};
}

absl::Status CheckFeed(FeedSource& feed, std::span<const FeedSource> earlier) {
  ASSIGN_OR_RETURN(feed, FeedSource::Make(feed.vendor, feed.urls));
  if (std::ranges::count(earlier, feed.vendor, &FeedSource::vendor) == 0) return absl::OkStatus();
  return BadInput("feed ", Quote(feed.vendor), " is repeated: list its mirrors in one `urls`");
}

std::vector<Setting> WitnessSettings(Witness& witness) {
  return {{"", "name", &witness.name},
          {"", "asn", &witness.asn},
          {"", "facility", &witness.facility},
          {"", "contour", &witness.contour}};
}

std::vector<Setting> DnsSettings(DnsRecord& record) {
  return {{"", "hostname", &record.hostname},
          {"", "name", &record.name.name},
          {"", "zone", &record.name.zone},
          {"", "server", &record.name.server},
          {"", "key_file", &record.key_file}};
}

SettingsFormat FormatOf(Config& config) {
  return {kFormatVersion,
          SettingsOf(config),
          {RepeatedTable::Of("feed", config.feeds, FeedSettings, CheckFeed),
           RepeatedTable::Of("witness", config.failover.witnesses, WitnessSettings, CheckWitness),
           RepeatedTable::Of("dns", config.failover.dns, DnsSettings, CheckDnsRecord)}};
}

}  // namespace

absl::StatusOr<Config> ParseConfig(string_view source, string_view text) {
  Config config;
  RETURN_IF_ERROR(FormatOf(config).Read(source, text));
  return config;
}

absl::StatusOr<Config> ReadConfig(const std::string& path) {
  Config config;
  RETURN_IF_ERROR(FormatOf(config).ReadFile(path));
  const Path file = std::filesystem::absolute(path);
  config.source = file;
  config.ResolvePaths(file.parent_path());
  return config;
}

std::string FormatConfig(Config config) { return FormatOf(config).Write(); }

}  // namespace uptier
