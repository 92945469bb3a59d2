#include "doctor/agent_notes.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace uptier::doctor {
namespace {

struct KnownNote {
  string_view words;
  Check check;
  Severity severity;
  string_view remedy;
};

constexpr char kRegisterNames[] =
    "Register each name with `uptier origin set`, or set $uptier_unregistered in its block.";

// The first that matches applies.
constexpr KnownNote kKnownNotes[] = {
    {"rolled back", Check::kCache, Severity::kFault,
     "Mend what the cache refuses. Until then the node keeps its old routes."},
    {"does not include", Check::kCache, Severity::kFault,
     "Add that include, as docs/nginx.md or docs/varnish.md shows."},
    {"Traffic Server does not seem to be running", Check::kCache, Severity::kFault,
     "Start it, or set trafficserver.entry in agent.toml to one of its plain HTTP ports."},
    {"does not seem to be running", Check::kCache, Severity::kFault, "Start the cache."},
    {"the clock is", Check::kClock, Severity::kFault,
     "Synchronise this clock and the service's, as with `timedatectl set-ntp true`."},
    {" expires at ", Check::kCertificates, Severity::kWarning,
     "Renew it. If it renews by itself, the agent's log says why it has not."},
    {" is not valid until ", Check::kCertificates, Severity::kFault,
     "Set this machine's clock, or that of the machine which issued the certificate."},
    {".certificate is not signed", Check::kCertificates, Severity::kFault,
     "Add its authority to tiers.ca_file on every node, or get it from the fleet's authority."},
    {".certificate ", Check::kCertificates, Severity::kFault,
     "Install a current certificate for this node's PoP, with its own key. The agent takes it up."},
    // A catch-all or a pattern may well be meant for registered names alone.
    {"send them: \"_\"", Check::kNames, Severity::kWarning, kRegisterNames},
    {"send them: \"\"", Check::kNames, Severity::kWarning, kRegisterNames},
    {"send them: \"~", Check::kNames, Severity::kWarning, kRegisterNames},
    {"send them: \"*", Check::kNames, Severity::kWarning, kRegisterNames},
    {"send them: \".", Check::kNames, Severity::kWarning, kRegisterNames},
    {"names that are not registered", Check::kNames, Severity::kFault, kRegisterNames},
    {"a wildcard needs", Check::kNames, Severity::kFault,
     "Install the module, as docs/modules.md shows."},
    {"is not enrolled in", Check::kService, Severity::kFault,
     "Enrol it with `uptier node add`, or correct pop and node in agent.toml."},
    {"bypassed", Check::kTiering, Severity::kWarning,
     "Its misses go straight to the origins until you run `uptier bypass off` on it."},
    {"a changed URL skips", Check::kTiering, Severity::kWarning,
     "Put `set $uptier_replay 1;` before that line."},
    {"varnish+nginx", Check::kTiering, Severity::kWarning,
     "Run nginx beside Varnish, as docs/varnish.md shows."},
    {"so peers miss the blocks", Check::kCache, Severity::kFault,
     "Set that entry in agent.toml to an address and port of the block, and reload the agent."},
    {"the PROXY protocol", Check::kCache, Severity::kFault,
     "Give the block a listener without the PROXY protocol, and name that in agent.toml."},
    {"ignores purges", Check::kCache, Severity::kFault,
     "End every proxy_cache_key with $uptier_generation."},
    {"lacks $host", Check::kCache, Severity::kWarning, "Put $host into that proxy_cache_key."},
    {"real_ip_header", Check::kCache, Severity::kWarning,
     "Use X-Real-IP or X-Forwarded-For, or install the module."},
    {"runs in each tier", Check::kCache, Severity::kWarning,
     "Apply it only where $uptier_hop is not peer, or install the module."},
    {"lacks headers.conf", Check::kCache, Severity::kFault,
     "Include headers.conf beside the location's proxy_set_header lines."},
    {"proxy_http_version", Check::kCache, Severity::kWarning,
     "Add `proxy_http_version 1.1;` to the location."},
    {"not reply.conf", Check::kCache, Severity::kWarning,
     "Include reply.conf beside that add_header."},
    {"proxy_hide_header", Check::kCache, Severity::kFault,
     "Remove that line, or install the module."},
    {"names no keys_zone", Check::kCache, Severity::kFault,
     "Declare that zone in a proxy_cache_path, or set $uptier_zone to one that is declared."},
    {"other spellings", Check::kCache, Severity::kWarning,
     "Put `set $uptier_uri $uri;` before the rewrite."},
    {"proxy_read_timeout", Check::kCache, Severity::kWarning,
     "Give proxy_read_timeout and `uptier origin set --timeout` the same length."},
    {"no listener named tier", Check::kCache, Severity::kFault,
     "Start Varnish with `-a tier=:7443`, or with the port that the node is enrolled with."},
    {"http_max_hdr", Check::kCache, Severity::kWarning, "Start Varnish with `-p http_max_hdr=96`."},
    {"this very release", Check::kCache, Severity::kWarning,
     "Build the VMOD against the installed Varnish, and restart Varnish."},
    {"cannot read the table", Check::kCache, Severity::kFault,
     "Let the cache's workers read the agent's state folder, and keep the module and the agent at "
     "one release."},
    {"cannot store and read", Check::kCache, Severity::kFault,
     "Check that folder's disk, free space and owner."},
    {"Varnish does not answer", Check::kCache, Severity::kFault,
     "Start Varnish with its tier listener at that address."},
    {"in plugin.config", Check::kCache, Severity::kFault,
     "Install trafficserver-plugin-uptier, add that line, and restart Traffic Server."},
    {"remap.config does not", Check::kCache, Severity::kFault,
     "Add that rule, and run `traffic_ctl config reload`."},
    {"does not listen for its peers", Check::kCache, Severity::kFault,
     "Add that port in records.config, and restart Traffic Server."},
    {"has no storage", Check::kCache, Severity::kFault,
     "Check the disks of storage.config, and that the user trafficserver may write to them."},
    {"plugin says", Check::kCache, Severity::kFault,
     "Let the user trafficserver read the agent's state folder, and keep the plugin and the agent "
     "at one release."},
    {"waits for failover.hold", Check::kAgent, Severity::kWarning,
     "Wait, or run `uptier node undrain`."},
};

}  // namespace

Finding FindingOfNote(string_view subject, string_view note) {
  const auto* known = std::ranges::find_if(
      kKnownNotes, [&](const KnownNote& each) { return absl::StrContains(note, each.words); });
  if (known == std::end(kKnownNotes)) {
    return {Check::kAgent, Severity::kWarning, std::string(subject), std::string(note),
            "See the agent's log on that node: `journalctl -u uptier-agent`."};
  }
  return {known->check, known->severity, std::string(subject), std::string(note),
          std::string(known->remedy)};
}

}  // namespace uptier::doctor
