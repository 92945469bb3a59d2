#include "edge/trafficserver/node.h"

#include <ts/ts.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "edge/table/address.h"
#include "edge/table/fields.h"
#include "edge/trafficserver/agent_protocol.h"

namespace uptier::trafficserver {
namespace {

using SettingMap = std::map<std::string, std::string>;

SettingMap ReadSettings(const std::string& path) {
  SettingMap settings;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (const size_t space = line.find(' '); space != std::string::npos)
      settings[line.substr(0, space)] = line.substr(space + 1);
  }
  return settings;
}

// Fills in `node` from its folder. Returns what is wrong, or "".
std::string Load(const std::string& state, Node& node) {
  const std::string path = node.folder + "/" + kSettingsFile;
  SettingMap settings = ReadSettings(path);
  if (settings["format"] != kSettingsFormat)
    return path + " is unreadable, or is not in format " + kSettingsFormat;
  const auto number = [&](const char* name) {
    return static_cast<int64_t>(table::ParseNumber(settings[name]).value_or(0));
  };
  node.version = settings["version"];
  node.tier_port = static_cast<uint16_t>(number("tier_port"));
  node.whole_sites = number("whole_sites") != 0;
  node.origin_ca_file = settings["origin_ca_file"];
  if (const auto address = table::Address::Parse(settings["bind_address"]))
    address->CopyTo(node.bind_address);
  if (number("tier_tls") != 0) {
    const std::string identity = node.folder + "/" + kTierIdentityFile;
    node.tier_ca_file = node.folder + "/" + kTierAuthorityFile;
    node.tls = TierTls::Read(identity, node.tier_ca_file);
    if (node.tls == nullptr)
      return "cannot read a certificate with its key from " + identity + ", or their authority";
  }
  const uptier_settings given = {.state = table::Text(state),
                                 .bind_address = table::Text(settings["bind_address"]),
                                 .connect_timeout_ms = number("connect_timeout_ms"),
                                 .origin_timeout_ms = number("origin_timeout_ms"),
                                 .whole_sites = node.whole_sites,
                                 .tier_tls = node.tls != nullptr,
                                 .cache_status = number("cache_status") != 0,
                                 .log = [](const char* text) { TSError("[uptier] %s", text); }};
  node.table.reset(uptier_open(&given));
  return "";
}

}  // namespace

std::string NodeLoader::Refresh() {
  const std::lock_guard lock(refreshing_);
  const std::string link = state_ + "/" + kLinkName;
  std::error_code error;
  const std::string folder = std::filesystem::canonical(link, error);
  if (error) return "cannot read " + link + ": " + error.message();
  if (const std::shared_ptr<const Node> last = current(); last && last->folder == folder) return "";
  auto node = std::make_shared<Node>();
  node->folder = folder;
  std::string problem = Load(state_, *node);
  if (problem.empty()) current_ = std::move(node);
  return problem;
}

}  // namespace uptier::trafficserver
