// An agent's configuration. examples/agent.toml explains each setting.

#pragma once

#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "base/os/files.h"
#include "base/os/subprocess.h"
#include "edge/connection.h"
#include "edge/render/rendering.h"

namespace uptier::edge {

// Another service, or another PoP, that `uptier move` can put the node under.
struct Alternative {
  std::string name;
  ConnectionOptions service = {.server = ""};
  std::string pop;  // These three are as at the top of the file if they are empty.
  std::string tier_certificate;
  std::string tier_private_key;
};

// The name under which the file's own [service] is an alternative.
inline constexpr char kDefaultAlternative[] = "default";

struct AgentConfig {
  std::string pop;
  std::string node;
  std::string witness;  // Set, in place of those two, for a witness outside the fleet.
  std::string state = "/var/lib/uptier-agent";
  ConnectionOptions service;
  RenderSettings render;

  CommandLine nginx = {"nginx"};
  CommandLine nginx_reload;
  CommandLine varnishadm = {"varnishadm"};
  std::string main_vcl = "/etc/varnish/default.vcl";

  absl::Duration least_reload_interval = absl::Seconds(15);
  absl::Duration stagger = absl::Seconds(5);
  absl::Duration confirm_timeout = absl::Seconds(30);

  bool checks_enabled = true;
  bool probes_enabled = true;
  int64_t probes_per_second = 20;

  std::string log_level = "info";

  std::vector<Alternative> alternatives;  // With the default one.
  std::string chosen = kDefaultAlternative;

  // The same under another alternative.
  absl::StatusOr<AgentConfig> MovedTo(const std::string& name) const;

  // What to do if the service stays out of reach.
  std::string DescribeAlternatives() const;

  Path move_mark() const { return Path(state) / "moved"; }
  Path saved_plan() const { return Path(state) / "plan"; }
  Path bypass_mark() const { return Path(state) / "bypass"; }
};

// Relative paths are resolved against the file's own folder. It obeys the last `uptier move`.
absl::StatusOr<AgentConfig> ReadAgentConfig(const std::string& path);

}  // namespace uptier::edge
