#include "edge/nginx/nginx.h"

#include "edge/nginx/fragments.h"

namespace uptier::edge {
namespace {

constexpr string_view kRequestVariables = R"conf(
# Only the gate connects from this address, and it names the client in X-Real-IP and X-Forwarded-For.
set_real_ip_from {local};
map $realip_remote_addr $uptier_hop {
    {local} peer;
    default $uptier_client_hop;
}
map $uptier_replay $uptier_client_hop {
    1 replay;
    default client;
}
map $uptier_hop $uptier_scheme {
    peer $http_uptier_scheme;
    default $scheme;
}

# Only the module knows this.
map "" $uptier_result { default ""; }

# The router and the gate set these two from their headers.
map "" $uptier_site { default $host; }
map "" $uptier_target { default $request_uri; }

# The end of a cache key, which a purge changes. A peer's request brings its own, so an upper tier
# never answers from before a purge that the edge has seen.
map $uptier_hop $uptier_purge {
    peer $http_uptier_generation;
    default $uptier_own_purge;
}
map $uptier_purge $uptier_generation {
    "" $uptier_loops;
    default " $uptier_purge$uptier_loops";
}

# A request that the origin has led back here must not wait for the lock that it holds itself.
map $http_cdn_loop $uptier_loops {
    "~uptier.*uptier" " looped twice";
    "~uptier" " looped";
    default "";
}

# Writes, WebSockets and bypass paths.
map "$request_method $uptier_upgrade" $uptier_direct {
    "GET " $uptier_bypassed;
    "HEAD " $uptier_bypassed;
    default 1;
}
map "$uptier_bypass_paths $uptier_target" $uptier_bypassed {
    "~^[^ ]*?[|]([^| ]+)[|][^ ]* \1" 1;
    default 0;
}

# With a cache on, nginx drops a request's range and conditions and turns HEAD into GET, even for
# what it is told not to store.
map $uptier_direct$http_authorization $uptier_cache {
    0 $uptier_zone;
    default off;
}

map $http_via $uptier_via {
    "" "1.1 uptier";
    "~1[.]1 uptier$" $http_via;
    default "$http_via, 1.1 uptier";
}
)conf";

// A client's reply gets none of these, since each variable is empty unless a peer is asking.
constexpr string_view kReplyVariables = R"conf(
# What the gate must know about a reply, and an upper tier's block would hide from it.
map $uptier_hop:$upstream_cache_status $uptier_reply_status {
    "~^peer:(.+)" $1;
    peer: OFF;
}
map $uptier_hop:$upstream_http_uptier_answered $uptier_reply_answered { peer:1 1; }
map $uptier_hop:$upstream_http_x_accel_buffering $uptier_reply_buffering { peer:no no; }
map $uptier_hop:$upstream_http_x_accel_expires $uptier_reply_expires { "~^peer:(.+)" $1; }
map $uptier_hop $uptier_life { peer $upstream_http_cache_control|$upstream_http_expires; }
map $uptier_hop:$upstream_http_vary $uptier_reply_vary {
    "~*accept-encoding" "";
    "~^peer:(.+)" $1;
}
)conf";

// An operator's block may set any directive that nginx allows only once, and one line of most other
// kinds cancels those that the block inherits. So nothing can ever be added to this file.
constexpr string_view kRouteLines = "proxy_pass $uptier_route;\n";

}  // namespace

Rendering RenderNginx(const View& view, const RenderSettings& settings) {
  if (view.has_module()) return NginxModule(view, settings);
  std::string http = absl::StrCat(
      Preamble(settings, ""), Fill(kRequestVariables, {{"local", settings.local.host}}),
      kReplyVariables, settings.has_own_blocks() ? kReplyHeaders : "", NginxRouter(view, settings),
      NginxGate(view, settings), NginxTables(view, settings), NginxPurges(view));
  if (settings.has_sites_block()) http += NginxSites(view, settings);
  return NginxFiles(std::move(http), kRouteLines, kRequestHeaders, kReplyHeaders);
}

}  // namespace uptier::edge
