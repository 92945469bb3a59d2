// This machine's Traffic Server: where its files are, and the lines that uptier needs in them.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/endpoint.h"
#include "base/os/files.h"
#include "base/status.h"

namespace uptier {

struct TrafficServerFolders {
  Path config;
  Path plugins;

  // Asks `traffic_layout`, which also heeds TS_RUNROOT.
  static absl::StatusOr<TrafficServerFolders> Find();
};

inline constexpr char kPluginFile[] = "uptier.so";
inline constexpr char kPortsRecord[] = "proxy.config.http.server_ports";

// Returns the value that the text of a records.config gives `name`. The last line wins.
std::optional<std::string> RecordOf(string_view records, string_view name);

// Returns a listener of records.config that takes plain HTTP on IPv4, if there is one.
std::optional<Endpoint> PlainListenerOf(string_view records);

// Texts of plugin.config, records.config and remap.config, by those names.
using TrafficServerTexts = std::map<std::string, std::string>;

// Returns each file that lacks its line for a node whose tier port speaks TLS, with that line
// added. Returns an error if a line of the operator's is in the way.
absl::StatusOr<TrafficServerTexts> WithUptiersLines(TrafficServerTexts texts,
                                                    const std::string& state, uint16_t tier_port);

}  // namespace uptier
