// The settings and the result that the nginx and Varnish renderers share. A *rendering* is the set
// of configuration files for one cache.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "base/format/settings.h"

namespace uptier::edge {

// One node's settings for rendering. examples/agent.toml explains each. Paths are absolute.
struct RenderSettings {
  std::string cache = "nginx";   // Or "varnish", "varnish+nginx", "trafficserver" or "none".
  std::string mode = "routing";  // Or "sites".

  std::string bind_address;
  std::string tier_certificate;
  std::string tier_private_key;
  std::string tier_ca_file;
  // Of the tier certificate. It is rendered as a comment, so that a new certificate reloads nginx.
  std::string certificate_digest;
  absl::Duration tier_connect_timeout = absl::Seconds(2);

  std::string origin_ca_file = "/etc/ssl/certs/ca-certificates.crt";
  absl::Duration origin_timeout = absl::Seconds(40);

  Endpoint local = {"127.74.0.1", 7410};
  Endpoint http_entry = {"127.0.0.1", 80};
  Endpoint https_entry = {"127.0.0.1", 443};
  Strings listen = {"80"};
  std::string certificates;

  bool cache_status = true;

  bool uses_nginx() const { return absl::StrContains(cache, "nginx"); }
  bool uses_varnish() const { return absl::StrContains(cache, "varnish"); }
  bool uses_trafficserver() const { return cache == "trafficserver"; }
  bool whole_sites() const { return mode == "sites"; }
  bool has_own_blocks() const { return !whole_sites() && cache == "nginx"; }  // The operator's.
  bool has_sites_block() const { return whole_sites() && cache == "nginx"; }  // The agent's.
  bool tier_tls() const { return !tier_certificate.empty(); }

  // Return nginx's other two listeners on loopback, whose ports follow that of the router, `local`.
  Endpoint version_listener() const { return {local.host, static_cast<uint16_t>(local.port + 1)}; }
  Endpoint sites_listener() const { return {local.host, static_cast<uint16_t>(local.port + 2)}; }

  absl::Status Validate() const;
};

// How much longer than for the origin an upper tier waits for its own cache, and an edge for the
// upper tier. So a hanging origin is an answer, 504, and never looks like a failed PoP.
inline constexpr absl::Duration kUpperTierMargin = absl::Seconds(10);
inline constexpr absl::Duration kEdgeMargin = absl::Seconds(15);

// What follows "Uptier-" in the request headers that nginx reads. See docs/tier-protocol.md.
inline constexpr string_view kRequestHeaderNames[] = {
    "Site", "Target", "Scheme",    "Client", "Generation", "Hop",
    "From", "Terms",  "Otherwise", "Cache",  "Forwarded",  "Lookup"};

// Matches a request's target if its path has a ".." segment in any spelling that some server
// resolves. Such a path could leave an origin's path prefix.
inline constexpr string_view kParentSegment =
    R"((?i)^[^?]*(/|%2f|\x5c|%5c)([.]|%2e){2}(/|%2f|\x5c|%5c|;|[?#]|$))";

struct Rendering {
  struct File {
    std::string name;
    std::string text;
  };

  // A digest of `files`. A running cache can be asked for its version.
  std::string version;
  // The files, of which only the first changes with the plan.
  std::vector<File> files;

  // Returns a rendering of `files`, with their digest in place of kVersionMark in the first file.
  static Rendering Seal(std::vector<File> files);
};

// Problems in the operator's own configuration that do not stop it from loading.
struct ConfigWarnings {
  std::vector<std::string> notes;
  bool ignores_purges = false;
};

// The placeholder for a rendering's version. Checked text has no braces, so it cannot hold this.
inline constexpr string_view kVersionMark = "{version}";

// Returns `text` with each {key} replaced by its value. The values are not searched for keys.
std::string Fill(string_view text,
                 std::initializer_list<std::pair<string_view, std::string>> values);

// Returns `duration` in a form that both caches read, such as "1500ms".
std::string Millis(absl::Duration duration);

}  // namespace uptier::edge
