#include "service/config/config.h"

#include <filesystem>

#include "base/os/files.h"
#include "base/os/log.h"
#include "base/text.h"
#include "ipranges/feeds/range_files.h"
#include "store/sql/postgres_database.h"

namespace uptier {

std::vector<FeedSource> Config::ActiveFeeds() const {
  return feeds.empty() && files.ranges.empty() ? FeedSource::Defaults() : feeds;
}

WindowOptions Config::window_options() const {
  return {.round = round_interval, .max_age = window, .forget_silent_addresses = true};
}

void Config::ForEachFile(absl::FunctionRef<void(std::string&)> visit) {
  for (std::string* path :
       {&files.pops, &files.probes, &files.hints, &files.origins, &files.nodes, &files.weights,
        &tls_certificate, &tls_private_key, &tls_pop_ca, &tls_pop_ca_key, &admin_token_file,
        &fetch_ca_file, &failover.webhook_ca_file, &contour.token_file, &contour.ca_file}) {
    if (!path->empty()) visit(*path);
  }
  for (std::string& path : files.regions) visit(path);
  for (DnsRecord& record : failover.dns) visit(record.key_file);
}

void Config::ResolvePaths(const std::string& folder) {
  const auto resolve = [&](std::string& path) { path = Path(folder) / path; };
  ForEachFile(resolve);
  if (!state.empty()) resolve(state);
  if (!record_folder.empty()) resolve(record_folder);
  for (std::string& spec : files.ranges) {
    RangeFile file = RangeFile::FromSpec(spec);
    resolve(file.path);
    spec = file.ToSpec();
  }
}

absl::Status Config::Validate() const {
  if (files.pops.empty()) return BadInput("no inventory is given: set files.pops, or pass --pops");
  if (std::error_code ignored; std::filesystem::is_directory(files.probes, ignored)) {
    return BadInput("files.probes must be one file, so that a backup can hold it");
  }
  if (state.empty()) return BadInput("no state folder is given: set state, or pass --state");
  if (tls_certificate.empty() != tls_private_key.empty()) {
    return BadInput("tls.certificate and tls.private_key must be set together");
  }
  const bool tls = !tls_certificate.empty();
  if (!tls && !tls_pop_ca.empty()) return BadInput("tls.pop_ca needs tls.certificate");
  if (tls_pop_ca.empty() && !tls_pop_ca_key.empty())
    return BadInput("tls.pop_ca_key needs tls.pop_ca");
  for (const Endpoint& endpoint : {listen.grpc, listen.http}) {
    if (endpoint.is_loopback() || tls || listen.behind_tls_proxy) continue;
    return BadInput("refusing to listen on ", endpoint.ToString(),
                    " without TLS, since tokens would cross the network in the clear: ",
                    "set tls.certificate and tls.private_key, or listen.behind_tls_proxy "
                    "(--behind-tls-proxy) if a proxy provides TLS");
  }
  if (listen.grpc == listen.http && listen.grpc.port != 0) {
    return BadInput("listen.grpc and listen.http must differ");
  }
  if (!database.empty()) RETURN_IF_ERROR(CheckDatabaseUrl(database));
  if (lease < absl::Seconds(1)) return BadInput("replicas.lease must be at least 1s");
  RETURN_IF_ERROR(CheckLogLevel(log_level));
  RETURN_IF_ERROR(CheckMode("planning.mode", selection_mode));
  RETURN_IF_ERROR(uptier::Validate(failover));
  RETURN_IF_ERROR(uptier::Validate(contour));
  if (!contour.follow.empty() && (!files.hints.empty() || !files.origins.empty())) {
    return BadInput(
        "with contour.follow, hints and origins come from the main service, and not from files");
  }
  if (stability.least_gain_percent > 100 || stability.most_moves_percent > 100)
    return BadInput("a percentage under [stability] is over 100");
  if (stability.least_stay_rounds > UINT8_MAX)
    return BadInput("stability.least_stay_rounds is over ", UINT8_MAX);
  if (window < 2 * round_interval) {
    return BadInput(
        "planning.window must be at least twice planning.interval, or samples would expire unused");
  }
  return absl::OkStatus();
}

absl::Status CheckOwnsZones(const Config& config) {
  const std::string& main = config.contour.follow;
  return main.empty() ? absl::OkStatus()
                      : BadInput("this service follows ", main, ": make the change there");
}

absl::Status CheckQuota(const Zone& zone, int64_t count, const Config& config) {
  if (count <= config.origins_per_zone) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat("zone ", zone.name(), " has its quota of ",
                                            Count(config.origins_per_zone, "named origin"),
                                            ", which limits.origins_per_zone sets"));
}

}  // namespace uptier
