#include "cli/config_flags.h"

#include <filesystem>

#include "base/os/digest.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/common_flags.h"
#include "service/backup/backup.h"
#include "service/config/config_file.h"

namespace uptier {
namespace {

template <typename T>
void Override(const T& flag, T& setting) {
  if (!flag.empty()) setting = flag;
}

}  // namespace

std::vector<Flag> ConfigFlags::Flags() {
  return std::vector<Flag>{{"--config", &file, "FILE",
                            "TOML, as in examples/uptier.toml. The other flags override it"}} +
         InputFlags(files) +
         std::vector<Flag>{
             {"--state", &state, "DIR", "Where the service keeps its database and range files"},
             {"--database", &database, "URL",
              "PostgreSQL, for replicas to share. Default: $UPTIER_DATABASE_URL, or SQLite"},
             {"--grpc", &grpc, "HOST:PORT", "Default: 127.0.0.1:7400. Port 0 is any free port"},
             {"--http", &http, "HOST:PORT", "Default: 127.0.0.1:7401"},
             {"--interval", &interval, "TIME", "How long a round of probes lasts. Default: 15m"},
             {"--record", &record, "DIR", "Write the reported probes there, for `uptier replay`"},
             {"--tls-cert", &tls_certificate, "FILE", "The certificate for both ports, in PEM"},
             {"--tls-key", &tls_private_key, "FILE", "Its private key"},
             {"--behind-tls-proxy", &behind_tls_proxy, "",
              "Allow a non-loopback address without TLS"},
             {"--accept-shrink", &accept_shrink, "",
              "Accept the files' present sizes, although one has lost most of its rows"},
         };
}

absl::StatusOr<Config> ConfigFlags::Read() const {
  // A restored state folder brings its own configuration.
  const bool restored =
      file.empty() && files.pops.empty() && !state.empty() && Exists(ConfigFileIn({state}));
  Config config;
  if (restored || !file.empty()) {
    ASSIGN_OR_RETURN(config, ReadConfig(restored ? ConfigFileIn({state}).string() : file));
  }
  Override(files.pops, config.files.pops);
  Override(files.probes, config.files.probes);
  Override(files.hints, config.files.hints);
  Override(files.origins, config.files.origins);
  Override(files.nodes, config.files.nodes);
  Override(files.resolvers, config.files.resolvers);
  Override(files.weights, config.files.weights);
  Override(files.sealed_contours, config.files.sealed_contours);
  Override(record, config.record_folder);
  Override(files.ranges, config.files.ranges);
  Override(files.regions, config.files.regions);
  Override(state, config.state);
  Override(Environment("UPTIER_DATABASE_URL"), config.database);
  Override(database, config.database);
  Override(tls_certificate, config.tls_certificate);
  Override(tls_private_key, config.tls_private_key);
  config.listen.behind_tls_proxy |= behind_tls_proxy;
  if (!grpc.empty()) {
    ASSIGN_OR_RETURN(config.listen.grpc, Annotate(Endpoint::Parse(grpc), "--grpc"));
  }
  if (!http.empty()) {
    ASSIGN_OR_RETURN(config.listen.http, Annotate(Endpoint::Parse(http), "--http"));
  }
  if (!interval.empty()) {
    ASSIGN_OR_RETURN(config.round_interval, Annotate(ParseDuration(interval), "--interval"));
  }
  if (const std::string token = Environment("UPTIER_ADMIN_TOKEN"); !Trim(token).empty()) {
    config.admin_token_sha256 = Sha256(Trim(token));
  }
  config.ResolvePaths(std::filesystem::current_path());
  return config;
}

}  // namespace uptier
