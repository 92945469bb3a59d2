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
  // The PoP, certificate and key. Where they are empty, the file's main settings apply.
  std::string pop;
  std::string tier_certificate;
  std::string tier_private_key;
};

// The name under which the file's own [service] is an alternative.
inline constexpr char kDefaultAlternative[] = "default";

struct AgentConfig {
  std::string pop;
  std::string node;
  // The name of a lone witness, outside the fleet. Set in place of `pop` and `node`.
  std::string witness;
  std::string state = "/var/lib/uptier-agent";
  ConnectionOptions service;
  RenderSettings render;

  CommandLine nginx = {"nginx"};
  CommandLine nginx_reload;
  CommandLine varnishadm = {"varnishadm"};
  std::string main_vcl = "/etc/varnish/default.vcl";
  Endpoint trafficserver_entry = {"127.0.0.1", 8080};

  absl::Duration least_reload_interval = absl::Seconds(15);
  absl::Duration stagger = absl::Seconds(5);
  absl::Duration confirm_timeout = absl::Seconds(30);

  bool checks_enabled = true;
  bool probes_enabled = true;
  int64_t probes_per_second = 20;

  Endpoint metrics;  // With no port, the agent serves none.
  std::string log_level = "info";

  std::vector<Alternative> alternatives;  // The default alternative is last.
  std::string chosen = kDefaultAlternative;

  // Returns this configuration under the alternative `name`, or NotFound.
  absl::StatusOr<AgentConfig> MovedTo(const std::string& name) const;

  // Sets `render.certificate_digest` from the tier certificate's file, and returns whether it has
  // changed.
  bool NoteCertificate();

  // Returns advice on what to do if the service stays out of reach.
  std::string DescribeAlternatives() const;

  Path move_mark() const { return Path(state) / "moved"; }
  Path lock_file() const { return Path(state) / "lock"; }  // A running agent holds it.
  Path saved_plan() const { return Path(state) / "plan"; }
  Path joined_pop_ca() const { return Path(state) / "pop-ca.pem"; }
  Path bypass_mark() const { return Path(state) / "bypass"; }
};

// Reads the file, and applies the last `uptier move`. Relative paths are resolved against the
// file's own folder.
absl::StatusOr<AgentConfig> ReadAgentConfig(const std::string& path);

}  // namespace uptier::edge
