// `uptier join`, which makes this machine a node.

#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "base/os/certificates.h"
#include "base/web_names.h"
#include "cli/command.h"
#include "cli/invitation.h"
#include "cli/join_trafficserver.h"
#include "cli/machine.h"
#include "edge/agent/config.h"
#include "model/deployment.h"
#include "model/registration.h"
#include "uptier/v1/enrolment.pb.h"

namespace uptier {
namespace {

constexpr absl::Duration kJoinTimeout = absl::Seconds(30);
constexpr char kNginxSnippet[] = "/etc/nginx/conf.d/uptier.conf";
constexpr char kNginxUser[] = "www-data";

// The files for nginx.certificates, by their names.
using SiteCertificates = std::map<std::string, std::string>;

absl::Status AddSiteCertificate(const std::string& file, SiteCertificates& certificates) {
  ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(file));
  ASSIGN_OR_RETURN(const Certificate certificate, Annotate(ReadCertificate(text), file));
  if (!IsKeyOf(text, text).value_or(false))
    return BadInput(file, ": it must hold the certificate's chain, and then its unencrypted key");
  bool named = false;
  for (const std::string& name : certificate.dns_names) {
    if (const absl::StatusOr<std::string> site = ParseSiteName(name); site.ok()) {
      certificates[*site + ".pem"] = text;
      named = true;
    }
  }
  return named ? absl::OkStatus() : BadInput(file, ": it has no hostname as an alternative name");
}

// Returns the settings that connect an agent to its service and its peers.
std::vector<Setting> IdentitySettings(edge::AgentConfig& config) {
  return {{"", "pop", &config.pop},
          {"", "node", &config.node},
          {"service", "address", &config.service.server},
          {"service", "ca_file", &config.service.ca_file},
          {"service", "certificate", &config.service.certificate},
          {"service", "private_key", &config.service.private_key},
          {"tiers", "ca_file", &config.render.tier_ca_file},
          {"tiers", "certificate", &config.render.tier_certificate},
          {"tiers", "private_key", &config.render.tier_private_key}};
}

std::string IdentityText(edge::AgentConfig config) {
  return SettingsFormat{1, IdentitySettings(config)}.Write();
}

std::string AgentSettings(edge::AgentConfig config) {
  std::vector<Setting> settings = {{"", "state", &config.state},
                                   {"", "cache", &config.render.cache},
                                   {"", "mode", &config.render.mode}};
  for (Setting& setting : IdentitySettings(config)) settings.push_back(std::move(setting));
  if (config.render.has_sites_block()) {
    settings.push_back({"nginx", "listen", &config.render.listen});
    settings.push_back({"nginx", "certificates", &config.render.certificates});
  }
  if (config.render.uses_trafficserver())
    settings.push_back({"trafficserver", "entry", &config.trafficserver_entry});
  return "# /usr/share/doc/uptier/examples/agent.toml explains every setting.\n" +
         SettingsFormat{1, settings}.Write();
}

std::string NginxLines(const edge::AgentConfig& config) {
  return absl::StrCat(
      config.render.uses_varnish()
          ? ""
          : "proxy_cache_path /var/lib/nginx/uptier keys_zone=uptier:100m max_size=10g "
            "inactive=7d;\n",
      "include \"", config.state, "/nginx/http.conf\";\n");
}

absl::Status AwaitAgentsFile(const Path& file) {
  for (const absl::Time deadline = absl::Now() + absl::Minutes(1); !Exists(file);
       absl::SleepFor(absl::Milliseconds(100))) {
    if (absl::Now() > deadline)
      return absl::DeadlineExceededError(
          "the agent wrote no files: see `journalctl -u uptier-agent`");
  }
  return absl::OkStatus();
}

// Includes the agent's files in Debian's nginx, or leaves its configuration as it was.
absl::Status InstallInNginx(const edge::AgentConfig& config) {
  RETURN_IF_ERROR(AwaitAgentsFile(Path(config.state) / "nginx/http.conf"));
  if (!Exists(kNginxSnippet)) {
    RETURN_IF_ERROR(WriteFile(kNginxSnippet, NginxLines(config), Access::kEveryone));
    if (absl::Status tested = RunProgram({"nginx", "-t", "-q"}, absl::Minutes(1)).status();
        !tested.ok()) {
      std::error_code ignored;
      std::filesystem::remove(kNginxSnippet, ignored);
      return tested;
    }
  }
  return Systemctl({"reload-or-restart", "nginx"});
}

// Installs Traffic Server's lines if `install`, or else prints them, as it does if that fails.
absl::Status SetUpTrafficServer(const edge::AgentConfig& config, uint16_t tier_port, bool install) {
  absl::Status status;
  if (install) status = AwaitAgentsFile(Path(config.state) / "trafficserver");
  if (install && status.ok()) status = InstallInTrafficServer(config, tier_port);
  std::cout << (install && status.ok()
                    ? "The agent is running, and Traffic Server runs the plugin.\n"
                    : TrafficServerSteps(config, tier_port));
  if (!config.render.whole_sites())
    std::cout << "Each hostname also needs a map rule, as docs/trafficserver.md shows.\n";
  return status;
}

struct JoinOptions {
  std::string server;
  std::string invitation;
  std::string address;
  std::string cache;
  std::string mode;
  std::vector<std::string> site_certificates;
  bool install = false;
  std::string folder;

  std::vector<Flag> Flags() {
    return {
        {"SERVER", &server, "", "The service's gRPC port, as `uptier node invite` printed it",
         true},
        {"INVITATION", &invitation, "", "", true},
        {"--address", &address, "IP[:PORT]",
         "Where peers reach this node. Default: the address that the service sees, and port 7443"},
        {"--cache",
         &cache,
         "",
         "Default: nginx",
         false,
         {"nginx", "varnish", "varnish+nginx", "trafficserver"}},
        {"--mode",
         &mode,
         "",
         "Default: sites. With routing, you keep your own server blocks, VCL or remap rules",
         false,
         {"sites", "routing"}},
        {"--site-certificate", &site_certificates, "FILE",
         "Serve HTTPS with this chain and key, for its hostnames. Repeatable"},
        {"--install", &install, "",
         "Start the agent, and add its lines to nginx, or to Traffic Server, which restarts"},
        {"--folder", &folder, "DIR",
         "Keep agent.toml and the state here. Default: /etc/uptier and /var/lib/uptier-agent"}};
  }

  Path etc() const { return folder.empty() ? kConfigFolder : std::filesystem::absolute(folder); }
  Path file() const { return etc() / Path(kPackagedAgentFile).filename(); }

  absl::Status Run(Warnings& /*warnings*/) const {
    if (install && !folder.empty())
      return BadInput("--install starts the packaged agent, so it takes no --folder");
    // An agent that has run here keeps its settings, since its cache may be serving.
    edge::AgentConfig old;
    if (Exists(file())) {
      ASSIGN_OR_RETURN(old, edge::ReadAgentConfig(file()));
    }
    const bool has_run = Exists(file()) && Exists(old.saved_plan());
    if (has_run && ((!cache.empty() && cache != old.render.cache) ||
                    (!mode.empty() && mode != old.render.mode)))
      return BadInput("an agent has run here, so set cache and mode in ", file().string());
    edge::AgentConfig config = has_run ? old : NewConfig();

    // All that can be checked comes before the call, which uses the invitation up.
    ASSIGN_OR_RETURN(const SiteCertificates sites, ReadSiteCertificates(config));
    for (const Path& needed : {etc(), Path(config.state)}) {
      RETURN_IF_ERROR(MakeFolder(needed, Access::kEveryone));
      RETURN_IF_ERROR(ScratchFolder::MakeIn(needed).status());
    }
    if (install && config.render.uses_trafficserver())
      RETURN_IF_ERROR(CheckTrafficServer(config, AskedPort()));
    ASSIGN_OR_RETURN(const Endpoint enrolled, Join(config));
    if (!config.render.certificates.empty())
      RETURN_IF_ERROR(MakeFolder(config.render.certificates, Access::kEveryone));
    for (const auto& [name, text] : sites)
      RETURN_IF_ERROR(WriteSecret(Path(config.render.certificates) / name, text, kNginxUser));

    if (has_run) {
      if (IdentityText(old) == IdentityText(config))
        return install ? Start(config, enrolled.port) : absl::OkStatus();
      std::cout << "An agent has run here, so " << file().string()
                << " is unchanged. Give it these settings, and reload the agent:\n\n"
                << IdentityText(config);
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(ReplaceConfig(file(), AgentSettings(config)));
    std::cout << "Wrote " << file().string() << ".\n";
    return Start(config, enrolled.port);
  }

  // Call reports an address that is malformed.
  uint16_t AskedPort() const {
    const uint32_t port = Member::Parse(address).value_or(Member()).port;
    return static_cast<uint16_t>(port == 0 ? Node::kDefaultPort : port);
  }

  edge::AgentConfig NewConfig() const {
    edge::AgentConfig config = {.render = {.cache = cache.empty() ? "nginx" : cache,
                                           .mode = mode.empty() ? "sites" : mode}};
    if (!folder.empty()) config.state = etc() / "state";
    if (config.render.has_sites_block()) {
      config.render.listen.emplace_back("443 ssl http2");
      config.render.certificates = etc() / "certificates";
    }
    if (config.render.uses_trafficserver())
      config.trafficserver_entry = FindTrafficServerEntry().value_or(config.trafficserver_entry);
    return config;
  }

  absl::StatusOr<SiteCertificates> ReadSiteCertificates(const edge::AgentConfig& config) const {
    if (!site_certificates.empty() && config.render.uses_trafficserver())
      return BadInput("--site-certificate is for nginx. Traffic Server has ssl_multicert.config");
    if (!site_certificates.empty() && config.render.certificates.empty())
      return BadInput("--site-certificate needs nginx in sites mode, with nginx.certificates");
    SiteCertificates sites;
    for (const std::string& each : site_certificates)
      RETURN_IF_ERROR(AddSiteCertificate(each, sites));
    return sites;
  }

  absl::StatusOr<v1::JoinResponse> Call(const InvitationWord& word, const std::string& key,
                                        const edge::AgentConfig& config) const {
    v1::JoinRequest request;
    request.set_pop(config.pop);
    request.set_node(config.node);
    if (!address.empty()) {
      ASSIGN_OR_RETURN(const Member endpoint, Annotate(Member::Parse(address), "--address"));
      request.set_ip(endpoint.name);
      request.set_port(endpoint.port);
    }
    ASSIGN_OR_RETURN(*request.mutable_signing_request(), SigningRequest(key));
    ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::MakeIn(config.state));
    edge::ConnectionOptions options = {.server = server, .token = word.secret, .tls = true};
    if (!word.authority.empty()) {
      options.ca_file = scratch.path() / "ca.pem";
      RETURN_IF_ERROR(WriteFile(options.ca_file, word.authority, Access::kOwner));
    }
    edge::SilenceGrpc();
    v1::JoinResponse response;
    RETURN_IF_ERROR(edge::Connection(options).Call(request, response, kJoinTimeout));
    return response;
  }

  // Joins, notes the node's identity in `config`, and returns where peers reach it. The
  // certificates go in the state folder, since the agent may not write to /etc.
  absl::StatusOr<Endpoint> Join(edge::AgentConfig& config) const {
    ASSIGN_OR_RETURN(const InvitationWord word, InvitationWord::Parse(invitation));
    ASSIGN_OR_RETURN(const std::string key, NewPrivateKey());
    const Path state = config.state;
    ASSIGN_OR_RETURN(const v1::JoinResponse joined, Call(word, key, config));
    const std::string own = state / "node.pem";
    config.pop = joined.pop();
    config.node = joined.node();
    config.service = {.server = server, .certificate = own, .private_key = own};
    config.render.tier_certificate = config.render.tier_private_key = own;
    config.render.tier_ca_file = config.joined_pop_ca();
    if (!word.authority.empty()) {
      config.service.ca_file = state / "service-ca.pem";
      RETURN_IF_ERROR(WriteFile(config.service.ca_file, word.authority, Access::kEveryone));
    }
    RETURN_IF_ERROR(WriteFile(config.render.tier_ca_file, joined.pop_ca(), Access::kEveryone));
    RETURN_IF_ERROR(WriteFile(own, joined.certificate() + key, Access::kOwner));
    std::cout << "Joined " << joined.pop() << " as " << joined.node() << ". Peers reach it at "
              << joined.address() << ".\n";
    return Endpoint::Parse(joined.address());
  }

  // Starts the agent and installs the cache's lines if asked to, and prints the steps left.
  absl::Status Start(const edge::AgentConfig& config, uint16_t tier_port) const {
    const bool nginx = config.render.uses_nginx();
    absl::Status status;
    if (install) status = Systemctl({"enable", "--now", "uptier-agent"});
    if (!install || !status.ok()) {
      std::cout << "Start the agent with: "
                << (folder.empty() ? "systemctl enable --now uptier-agent"
                                   : "uptier agent --config " + file().string())
                << '\n';
    }
    if (install && nginx && status.ok()) status = InstallInNginx(config);
    if (nginx && install && status.ok()) {
      std::cout << "The agent is running, and nginx includes " << kNginxSnippet << ".\n";
    } else if (nginx) {
      std::cout << "Once the agent runs, add this to nginx's http block, and reload nginx:\n\n"
                << NginxLines(config) << '\n';
    }
    if (config.render.has_own_blocks())
      std::cout << "Your server blocks also need the lines in docs/nginx.md.\n";
    if (config.render.uses_varnish()) {
      std::cout << "Once the agent runs, add this to your VCL, and reload Varnish:\n\ninclude \""
                << config.state << "/varnish/uptier.vcl\";\n";
    }
    if (config.render.uses_trafficserver())
      status.Update(SetUpTrafficServer(config, tier_port, install && status.ok()));
    return Annotate(status, "the node has joined, but is not installed");
  }
};

}  // namespace

Command JoinCommand() {
  return MakeCommand<JoinOptions>("join", "Make this machine a node, with an invitation");
}

}  // namespace uptier
