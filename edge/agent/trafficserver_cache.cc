// Controls Traffic Server through uptier's plugin, as edge/trafficserver/agent_protocol.h
// describes.

#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/net/tcp.h"
#include "base/os/digest.h"
#include "base/text.h"
#include "edge/agent/cache.h"
#include "edge/agent/certificate_check.h"
#include "edge/agent/workers_group.h"
#include "edge/trafficserver/agent_protocol.h"

namespace uptier::edge {
namespace {

namespace plugin = trafficserver;

constexpr string_view kPluginSettings = R"(format {format}
version {version}
tier_port {tier_port}
tier_tls {tier_tls}
tier_files_digest {tier_files_digest}
bind_address {bind_address}
connect_timeout_ms {connect_timeout_ms}
origin_timeout_ms {origin_timeout_ms}
origin_ca_file {origin_ca_file}
whole_sites {whole_sites}
cache_status {cache_status}
)";

// The plugin's headers, by name.
using PluginReport = std::map<std::string, std::string>;

// Returns whether proxy.config.http.server_ports has the node's port, for its address's family,
// with TLS or without as `tls` says.
bool ListensOn(string_view ports, const Backend& node, bool tls) {
  for (const string_view listener : absl::StrSplit(ports, absl::ByAnyChar(" ,"))) {
    const std::vector<std::string> words = absl::StrSplit(listener, ':');
    const bool ipv6 =
        std::ranges::count(words, "ipv6") > 0 || absl::StrContains(listener, "ip-in=[");
    if (std::ranges::count(words, absl::StrCat(node.port)) > 0 &&
        (std::ranges::count(words, "ssl") > 0) == tls && ipv6 != node.address.is_v4())
      return true;
  }
  return false;
}

class TrafficServer final : public Cache {
 public:
  explicit TrafficServer(AgentConfig config) : config_(std::move(config)) {}

  std::string name() const override { return plugin::kLinkName; }

  // Nothing can be rendered for a Traffic Server without the plugin.
  bool HasModule() override { return true; }

  Rendering Render(const View& view, Warnings& /*warnings*/) const override {
    const RenderSettings& settings = config_.render;
    const auto flag = [](bool on) { return std::string(on ? "1" : "0"); };
    const auto millis = [](absl::Duration time) {
      return absl::StrCat(absl::ToInt64Milliseconds(time));
    };
    const std::string tier_files = Identity().value_or("") + Authority().value_or("");
    return Rendering::Seal(
        {{plugin::kSettingsFile,
          Fill(kPluginSettings,
               {{"format", plugin::kSettingsFormat},
                {"tier_port", absl::StrCat(view.self ? view.self->backend.port : 0)},
                {"tier_tls", flag(settings.tier_tls())},
                {"tier_files_digest", Sha256(tier_files)},
                {"bind_address", settings.bind_address},
                {"connect_timeout_ms", millis(settings.tier_connect_timeout)},
                {"origin_timeout_ms", millis(settings.origin_timeout)},
                {"origin_ca_file", settings.origin_ca_file},
                {"whole_sites", flag(settings.whole_sites())},
                {"cache_status", flag(settings.cache_status)}})}});
  }

  // The files of a rendering are public, so the key joins them here.
  absl::Status CheckAlone(const Path& folder) override {
    if (!config_.render.tier_tls()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string identity, Identity());
    ASSIGN_OR_RETURN(const std::string authority, Authority());
    RETURN_IF_ERROR(WriteFile(folder / plugin::kTierAuthorityFile, authority, Access::kEveryone));
    const Path secret = folder / plugin::kTierIdentityFile;
    // A new file is the owner's alone for a moment, in which a starting plugin could not read it.
    if (ReadFile(secret).value_or("") != identity)
      RETURN_IF_ERROR(WriteFile(secret, identity, Access::kOwner));
    const std::optional<gid_t> readers = WorkersGroup(config_.render);
    // If this is not allowed, and the plugin then cannot read the file, it says so.
    if (readers && chown(secret.c_str(), -1, *readers) == 0) chmod(secret.c_str(), 0640);
    return absl::OkStatus();
  }

  absl::Status CheckWhole() override {
    ASSIGN_OR_RETURN(PluginReport report, Ask());
    if (const std::string& error = report[plugin::kErrorField]; !error.empty())
      return absl::FailedPreconditionError("Traffic Server's plugin says: " + error);
    if (report[plugin::kRuleField] == "1") return absl::OkStatus();
    return absl::UnavailableError(absl::StrCat("remap.config does not begin with `map http://",
                                               plugin::kSitesHost, "/ http://", plugin::kSitesHost,
                                               "/` yet"));
  }

  absl::Status Reload() override {
    RETURN_IF_ERROR(CheckAlone(Path(config_.state) / name()));
    return CheckWhole();
  }

  // Without its rule, the plugin serves no site in sites mode, and relays nothing.
  std::string RunningVersion() override {
    PluginReport report = Ask().value_or(PluginReport());
    return report[plugin::kRuleField] == "1" ? report[plugin::kVersionField] : "";
  }

  absl::StatusOr<ConfigWarnings> FindConfigWarnings(const View& view) override {
    ASSIGN_OR_RETURN(PluginReport report, Ask());
    ConfigWarnings found = {TierCertificateWarnings(config_, absl::Now())};
    const bool tls = config_.render.tier_tls();
    if (view.self && !ListensOn(report[plugin::kPortsField], view.self->backend, tls)) {
      found.notes.push_back(absl::StrCat(
          "Traffic Server does not listen for its peers: proxy.config.http.server_ports needs ",
          view.self->backend.port, view.self->backend.address.is_v4() ? "" : ":ipv6",
          tls ? ":ssl" : ", with no :ssl"));
    }
    return found;
  }

  std::string FindFault() override {
    PluginReport report = Ask().value_or(PluginReport());
    if (report[plugin::kTableField] == "0")
      return "Traffic Server's plugin cannot read the table: see diags.log";
    return report[plugin::kStorageField] == "0"
               ? "Traffic Server has no storage that works: see diags.log"
               : "";
  }

 private:
  // Returns the tier certificate and its key, as one file.
  absl::StatusOr<std::string> Identity() const {
    ASSIGN_OR_RETURN(const std::string chain, ReadSmallFile(config_.render.tier_certificate));
    ASSIGN_OR_RETURN(const std::string key, ReadSmallFile(config_.render.tier_private_key));
    const bool is_one_file = config_.render.tier_certificate == config_.render.tier_private_key;
    return is_one_file ? chain : absl::StrCat(chain, "\n", key);
  }

  absl::StatusOr<std::string> Authority() const {
    return ReadSmallFile(config_.render.tier_ca_file);
  }

  absl::StatusOr<PluginReport> Ask() const {
    const Endpoint& entry = config_.trafficserver_entry;
    const absl::StatusOr<TcpConnection> connection =
        TcpConnection::Open(*IpAddress::Parse(entry.host), entry.port, absl::Seconds(5));
    if (!connection.ok()) {
      return absl::UnavailableError(absl::StrCat("Traffic Server does not seem to be running on ",
                                                 entry.ToString(), ": ",
                                                 connection.status().message()));
    }
    const std::string reply = connection->Exchange(
        absl::StrCat("GET / HTTP/1.0\r\nHost: ", plugin::kAgentHost, "\r\n\r\n"));
    PluginReport report;
    for (const string_view line : absl::StrSplit(reply.substr(0, reply.find("\r\n\r\n")), '\n')) {
      const std::pair<string_view, string_view> field =
          absl::StrSplit(line, absl::MaxSplits(':', 1));
      report[std::string(field.first)] = std::string(Trim(field.second));
    }
    if (report.contains(plugin::kRuleField)) return report;
    return absl::UnavailableError(
        absl::StrCat("Traffic Server has not been started with `uptier.so ", config_.state,
                     "` in plugin.config yet"));
  }

  const AgentConfig config_;
};

}  // namespace

std::unique_ptr<Cache> MakeTrafficServer(const AgentConfig& config) {
  return std::make_unique<TrafficServer>(config);
}

}  // namespace uptier::edge
