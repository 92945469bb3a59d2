// Works out each hostname's hand-picked parents from Traffic Server's configuration.

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "model/deployment.h"
#include "store/trafficserver/config_lines.h"

namespace uptier {

enum class ParentsFormat { kCsv, kParentConfig, kStrategies };

// Tells the format by the content, or by the name if the content has no sign of one. It consumes
// nothing.
absl::StatusOr<ParentsFormat> FormatOfParents(TextStream& stream);

struct TrafficServerFiles {
  ParentsFormat format = ParentsFormat::kParentConfig;
  // The file that was named, and its text unless it is a folder of strategies.
  Path path;
  std::optional<TextStream> stream;
  // By default, the remap.config beside `path`, if there is one.
  std::string remap;
  ConfigFiles others = ConfigFiles::OnDisk();
};

// What the service knows, and the files refer to.
struct ParentsFleet {
  std::vector<std::string> pops;
  std::vector<Node> nodes;
  // The PoPs of hosts that are not nodes, by host in lower case.
  std::map<std::string, std::string> hosts;
  // The members' names and addresses, by registered hostname.
  std::map<std::string, std::vector<std::string>> origins;
};

struct ParentsRow {
  std::string hostname;  // Or "" for every other.
  Parents parents;
  std::string where;  // "FILE:LINE".
};

// Returns the row for every other hostname, and then one for each hostname that differs from it.
// Returns an error, with the file's line, for whatever rows cannot express.
absl::StatusOr<std::vector<ParentsRow>> ReadTrafficServerParents(TrafficServerFiles files,
                                                                 const ParentsFleet& fleet,
                                                                 Warnings& warnings);

}  // namespace uptier
