// What the renderers take and give.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "base/format/settings.h"

namespace uptier::edge {

// The node's own choices. examples/agent.toml explains each. Paths are absolute.
struct RenderSettings {
  std::string cache = "nginx";   // Or "varnish", "varnish+nginx" or "none".
  std::string mode = "routing";  // Or "sites".

  std::string bind_address;
  std::string tier_certificate;
  std::string tier_private_key;
  std::string tier_ca_file;
  absl::Duration tier_connect_timeout = absl::Seconds(2);

  std::string origin_ca_file = "/etc/ssl/certs/ca-certificates.crt";
  absl::Duration origin_timeout = absl::Seconds(40);

  Endpoint local = {"127.74.0.1", 7410};
  Endpoint http_entry = {"127.0.0.1", 80};
  Endpoint https_entry = {"127.0.0.1", 443};
  Strings listen = {"80"};
  std::string certificates;

  bool uses_nginx() const { return absl::StrContains(cache, "nginx"); }
  bool uses_varnish() const { return absl::StrContains(cache, "varnish"); }
  bool whole_sites() const { return mode == "sites"; }
  bool tier_tls() const { return !tier_certificate.empty(); }

  // nginx's own listeners: the router's is `local`, and these follow it.
  Endpoint version_listener() const { return {local.host, static_cast<uint16_t>(local.port + 1)}; }
  Endpoint sites_listener() const { return {local.host, static_cast<uint16_t>(local.port + 2)}; }

  // An upper tier gives up on an origin before an edge would give up on the upper tier. So a
  // hanging origin is an answer, 504, and never looks like a failed PoP.
  absl::Duration upper_tier_timeout() const { return origin_timeout + absl::Seconds(10); }
  absl::Duration edge_timeout() const { return origin_timeout + absl::Seconds(15); }

  absl::Status Validate() const;
};

struct Rendering {
  struct File {
    std::string name;
    std::string text;
  };

  std::string version;      // A digest of the rest, which the running cache can be asked for.
  std::vector<File> files;  // The first is the one that changes with the plan.

  // Puts the digest in place of the one kVersionMark, in the first file.
  static Rendering Seal(std::vector<File> files);
};

// What is amiss in the operator's own configuration, although it loads.
struct ConfigWarnings {
  std::vector<std::string> notes;
  bool ignores_purges = false;
};

// No checked text has braces.
inline constexpr string_view kVersionMark = "{version}";

// `text` with each {key} replaced. What is put in is not searched again.
std::string Fill(string_view text,
                 std::initializer_list<std::pair<string_view, std::string>> values);

// "1500ms", which both caches read.
std::string Millis(absl::Duration duration);

}  // namespace uptier::edge
