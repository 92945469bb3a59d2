#include "edge/agent/config.h"

#include "absl/strings/str_join.h"
#include "base/os/digest.h"
#include "base/os/log.h"
#include "base/text.h"

namespace uptier::edge {
namespace {

constexpr int64_t kFormatVersion = 1;

std::vector<Setting> SettingsOf(AgentConfig& config) {
  RenderSettings& render = config.render;
  return {
      {"", "pop", &config.pop},
      {"", "node", &config.node},
      {"", "witness", &config.witness},
      {"", "state", &config.state},
      {"", "cache", &render.cache},
      {"", "mode", &render.mode},
      {"", "cache_status", &render.cache_status},
      {"service", "address", CommaList{&config.service.server}},
      {"service", "token_file", &config.service.token_file},
      {"service", "tls", &config.service.tls},
      {"service", "ca_file", &config.service.ca_file},
      {"service", "certificate", &config.service.certificate},
      {"service", "private_key", &config.service.private_key},
      {"tiers", "certificate", &render.tier_certificate},
      {"tiers", "private_key", &render.tier_private_key},
      {"tiers", "ca_file", &render.tier_ca_file},
      {"tiers", "bind_address", &render.bind_address},
      {"tiers", "connect_timeout", &render.tier_connect_timeout},
      {"origins", "ca_file", &render.origin_ca_file},
      {"origins", "timeout", &render.origin_timeout},
      {"nginx", "command", &config.nginx},
      {"nginx", "reload_command", &config.nginx_reload},
      {"nginx", "local", &render.local},
      {"nginx", "http_entry", &render.http_entry},
      {"nginx", "https_entry", &render.https_entry},
      {"nginx", "listen", &render.listen},
      {"nginx", "certificates", &render.certificates},
      {"varnish", "command", &config.varnishadm},
      {"varnish", "main_vcl", &config.main_vcl},
      {"trafficserver", "entry", &config.trafficserver_entry},
      {"reloads", "least_interval", &config.least_reload_interval},
      {"reloads", "stagger", &config.stagger},
      {"reloads", "confirm_timeout", &config.confirm_timeout},
      {"checks", "enabled", &config.checks_enabled},
      {"probes", "enabled", &config.probes_enabled},
      {"probes", "per_second", &config.probes_per_second},
      {"metrics", "listen", &config.metrics},
      {"log", "level", &config.log_level},
  };
}

std::vector<Setting> AlternativeSettings(Alternative& alternative) {
  ConnectionOptions& service = alternative.service;
  return {{"", "name", &alternative.name},
          {"", "address", CommaList{&service.server}},
          {"", "token_file", &service.token_file},
          {"", "tls", &service.tls},
          {"", "ca_file", &service.ca_file},
          {"", "certificate", &service.certificate},
          {"", "private_key", &service.private_key},
          {"", "pop", &alternative.pop},
          {"", "tier_certificate", &alternative.tier_certificate},
          {"", "tier_private_key", &alternative.tier_private_key}};
}

absl::Status CheckAlternative(Alternative& alternative, std::span<const Alternative> earlier) {
  if (alternative.name.empty() || alternative.name == kDefaultAlternative ||
      std::ranges::count(earlier, alternative.name, &Alternative::name) > 0) {
    return BadInput("an alternative needs a name of its own, other than \"", kDefaultAlternative,
                    "\"");
  }
  if (alternative.tier_certificate.empty() != alternative.tier_private_key.empty())
    return BadInput("tier_certificate and tier_private_key go together");
  return Annotate(ParseServers(alternative.service.server).status(), "address");
}

void ResolvePaths(const Path& folder, AgentConfig& config) {
  RenderSettings& render = config.render;
  std::vector<std::string*> files = {&config.state, &render.tier_ca_file, &render.origin_ca_file,
                                     &render.certificates, &config.main_vcl};
  for (Alternative& each : config.alternatives) {
    files.insert(files.end(),
                 {&each.service.token_file, &each.service.ca_file, &each.service.certificate,
                  &each.service.private_key, &each.tier_certificate, &each.tier_private_key});
  }
  for (std::string* file : files) {
    if (!file->empty()) *file = (folder / *file).lexically_normal();
  }
}

absl::Status Validate(const AgentConfig& config) {
  if (!config.witness.empty() && (!config.pop.empty() || !config.node.empty()))
    return BadInput("a witness outside the fleet has no pop or node");
  if (config.witness.empty() && (config.pop.empty() || config.node.empty()))
    return BadInput("pop and node are required, as `uptier node list` shows them");
  if (config.state.empty() || config.nginx.empty() || config.varnishadm.empty()) {
    return BadInput("state, nginx.command and varnish.command cannot be empty");
  }
  if (!IpAddress::TryParse(config.trafficserver_entry.host) || config.trafficserver_entry.port == 0)
    return BadInput("trafficserver.entry must be an address of this machine, with a port");
  RETURN_IF_ERROR(Annotate(ParseServers(config.service.server).status(), "service.address"));
  RETURN_IF_ERROR(CheckLogLevel(config.log_level));
  return config.render.Validate();
}

}  // namespace

absl::StatusOr<AgentConfig> ReadAgentConfig(const std::string& path) {
  AgentConfig config;
  const SettingsFormat format = {kFormatVersion,
                                 SettingsOf(config),
                                 {RepeatedTable::Of("alternative", config.alternatives,
                                                    AlternativeSettings, CheckAlternative)}};
  RETURN_IF_ERROR(format.ReadFile(path));
  config.alternatives.push_back({kDefaultAlternative, config.service, config.pop,
                                 config.render.tier_certificate, config.render.tier_private_key});
  ResolvePaths(std::filesystem::absolute(path).parent_path(), config);

  // The operator may have made the move permanent since, and taken the alternative out.
  absl::StatusOr<AgentConfig> moved =
      config.MovedTo(std::string(Trim(ReadFile(config.move_mark()).value_or(""))));
  if (!moved.ok()) moved = config.MovedTo(kDefaultAlternative);
  RETURN_IF_ERROR(Annotate(Validate(*moved), path));
  moved->NoteCertificate();
  return moved;
}

bool AgentConfig::NoteCertificate() {
  constexpr size_t kDigestDigits = 16;
  if (!render.tier_tls()) return false;
  const absl::StatusOr<std::string> text = ReadSmallFile(render.tier_certificate);
  if (!text.ok()) return false;
  const std::string digest = Sha256(*text).substr(0, kDigestDigits);
  return std::exchange(render.certificate_digest, digest) != digest;
}

absl::StatusOr<AgentConfig> AgentConfig::MovedTo(const std::string& name) const {
  const auto found = std::ranges::find(alternatives, name, &Alternative::name);
  if (found == alternatives.end())
    return absl::NotFoundError(
        absl::StrCat("there is no alternative ", Quote(name), ": ", DescribeAlternatives()));
  const Alternative& usual = alternatives.back();
  const Alternative& certified = found->tier_certificate.empty() ? usual : *found;
  AgentConfig moved = *this;
  moved.chosen = name;
  moved.service = found->service;
  moved.pop = found->pop.empty() ? usual.pop : found->pop;
  moved.render.tier_certificate = certified.tier_certificate;
  moved.render.tier_private_key = certified.tier_private_key;
  return moved;
}

std::string AgentConfig::DescribeAlternatives() const {
  std::vector<std::string> commands;
  for (const Alternative& other : alternatives) {
    if (other.name != chosen)
      commands.push_back(absl::StrCat("`uptier move ", other.name, "` for ", other.service.server));
  }
  return commands.empty() ? "no [[alternative]] is configured"
                          : "the alternatives are " + absl::StrJoin(commands, ", and ");
}

}  // namespace uptier::edge
