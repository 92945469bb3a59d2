// Renders the files for an nginx that has uptier's module. They hold only the node's own settings.

#include <string>

#include "absl/strings/str_replace.h"
#include "edge/nginx/fragments.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kModule = R"(
uptier "state={state}" "bind_address={bind_address}" tier_tls={tier_tls}
    connect_timeout_ms={connect_timeout} origin_timeout_ms={origin_timeout}
    whole_sites={whole_sites} beside_varnish={beside_varnish} cache_status={cache_status}
    http_entry={http_entry} https_entry={https_entry};

upstream router.uptier {
    uptier_role upstream;
    server 127.0.0.1:1 down;  # nginx wants one, but the module picks each server.
}

# No request comes here. The module uses these locations' TLS settings.
server {
    listen {version_listener};
    server_name tls.uptier;
    location @peer {
        uptier_role peer_tls;
        proxy_pass https://router.uptier;
{peer_tls}    }
    location @origin {
        uptier_role origin_tls;
        proxy_pass https://router.uptier;
{origin_tls}    }
}
)";

// A location that passes a request on as it is, and whose reply nginx must not act on.
constexpr string_view kUnchanged = R"(proxy_read_timeout 2h;  # Each site has its own.
proxy_ignore_headers X-Accel-Buffering X-Accel-Charset X-Accel-Limit-Rate X-Accel-Redirect;
proxy_set_header Host $http_host;
proxy_set_header Upgrade $uptier_upgrade;
proxy_set_header Connection $uptier_connection;
)";

constexpr string_view kKeepForTheEdge = R"(proxy_pass_header X-Accel-Buffering;
proxy_pass_header X-Accel-Expires;
proxy_pass_header X-Accel-Redirect;
)";

constexpr string_view kGateToCache = R"(
# The gate. The module checks each peer, and hands its request to the block that a client would reach.
server {
    uptier_role gate;
{listener}
    # What is relayed to the origin stays here.
    location / {
        proxy_pass http://router.uptier;
{unchanged}    }
}
)";

constexpr string_view kGateToVarnish = R"conf(
upstream http.cache.uptier { server {entry}; keepalive 32; }

# By default Varnish refuses a header of over 8 KB.
map $http_uptier_target $uptier_short_target { "~^.{1,4000}$" $http_uptier_target; }

# If Varnish gives no answer, the edge tries its next hop, unless a write may have been passed on.
map "$request_method $upstream_bytes_sent" $uptier_send_on {
    "~^(GET|HEAD) | 0$" $http_uptier_otherwise;
}

# The gate. The module checks each peer.
server {
    uptier_role gate;
{listener}
    location / {
        proxy_pass http://http.cache.uptier;
        proxy_bind {local};
        proxy_next_upstream error;
        proxy_set_header Uptier-Target $uptier_short_target;
{unchanged}        error_page 502 = @decline;
    }
    location @decline {
        add_header X-Accel-Redirect $uptier_send_on always;
        return 502;
    }
}
)conf";

constexpr string_view kModulesRouter = R"(
# The router. It adds TLS to the hops of a Varnish beside nginx. It also takes the last misses of the
# workers that ran before the module was loaded.
server {
    uptier_role router;
    listen {local} backlog=4096;
{pass_through}    keepalive_requests 100000;
    keepalive_timeout 75s;
    add_header Uptier-None "";

    location / {
        proxy_pass http://router.uptier;
{unchanged}    }
}
)";

// The last two have a line only so that they cancel what the location would inherit, as they do
// with no module.
constexpr string_view kModulesRoute = "proxy_pass $uptier_route;\nuptier_role routed;\n";
constexpr string_view kModulesHeaders = "proxy_set_header Uptier-Site \"\";\n";
constexpr string_view kModulesReply = "add_header Uptier-Cache-Status \"\";\n";

std::string Settings(const View& view, const RenderSettings& settings) {
  const auto flag = [](bool on) { return std::string(on ? "1" : "0"); };
  const auto millis = [](absl::Duration time) {
    return absl::StrCat(absl::ToInt64Milliseconds(time));
  };
  return Fill(kModule,
              {{"state", absl::StrReplaceAll(view.table_folder, {{"\\", "\\\\"}, {"\"", "\\\""}})},
               {"bind_address", settings.bind_address},
               {"tier_tls", flag(settings.tier_tls())},
               {"connect_timeout", millis(settings.tier_connect_timeout)},
               {"origin_timeout", millis(settings.origin_timeout)},
               {"whole_sites", flag(settings.whole_sites())},
               {"cache_status", flag(settings.cache_status)},
               {"beside_varnish", flag(settings.uses_varnish())},
               {"http_entry", settings.http_entry.ToString()},
               {"https_entry", settings.https_entry.ToString()},
               {"version_listener", settings.version_listener().ToString()},
               {"peer_tls", Indent(PeerTls(settings), 8)},
               {"origin_tls", Indent(OriginTls(settings), 8)}});
}

}  // namespace

Rendering NginxModule(const View& view, const RenderSettings& settings) {
  const bool varnish = settings.uses_varnish();
  const std::string unchanged = Indent(absl::StrCat(kUnchanged, varnish ? kKeepForTheEdge : ""), 8);
  std::string http = Preamble(settings, absl::StrCat(kTableVersionPrefix, "$uptier_table\\n")) +
                     Settings(view, settings);
  if (view.self) {
    http += Fill(varnish ? kGateToVarnish : kGateToCache,
                 {{"listener", GateListener(*view.self, settings)},
                  {"entry", settings.http_entry.ToString()},
                  {"local", settings.local.host},
                  {"unchanged", unchanged}});
  }
  http += Fill(kModulesRouter, {{"local", settings.local.ToString()},
                                {"pass_through", std::string(kPassThrough)},
                                {"unchanged", unchanged}});
  if (settings.has_sites_block()) http += NginxSites(view, settings);
  return NginxFiles(std::move(http), kModulesRoute, kModulesHeaders, kModulesReply);
}

}  // namespace uptier::edge
