// Renders the router and the gate. nginx.h defines both, with a diagram.

#include <set>
#include <string>

#include "absl/strings/strip.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kPassThrough = R"(    # It only passes bytes on, whatever the http block says.
    access_log off;
    add_header Uptier-None "";
    allow all;
    auth_basic off;
    charset off;
    client_max_body_size 0;
    expires off;
    gzip off;
    ignore_invalid_headers off;
    keepalive_requests 100000;
    keepalive_timeout 75s;
    large_client_header_buffers 8 64k;
    limit_conn_dry_run on;
    limit_rate 0;
    limit_req_dry_run on;
    proxy_buffering off;
    proxy_buffers 4 64k;
    proxy_busy_buffers_size 128k;
    proxy_temp_file_write_size 128k;
    proxy_cache off;
    proxy_hide_header X-Pad;
    proxy_http_version 1.1;
    proxy_intercept_errors off;
    proxy_pass_header Date;
    proxy_pass_header Server;
    proxy_redirect off;
    proxy_request_buffering on;
    recursive_error_pages on;
    ssi off;
)";

constexpr string_view kRouter = R"(
# Where the router begins. A request that came from a peer, or whose URL the block has changed, goes
# to the origin, since an upper tier would not repeat it faithfully.
map "$uptier_direct $http_uptier_hop $uptier_rewritten" $uptier_start {
    "0 client 0" $uptier_try_primary;
    "0 replay 0" $uptier_try_primary;
    "0 replay 1" $uptier_try_primary;
    "~^1" @direct;
    default @origin;
}
map "$uptier_target $request_uri" $uptier_rewritten {
    "~^([^ ]*) \1$" 0;
    default 1;
}
map $uptier_primary $uptier_try_primary {
    "" @origin;
    default @primary;
}
map $uptier_fallback $uptier_try_fallback {
    "" @origin;
    default @fallback;
}
map $upstream_bytes_sent $uptier_try_again {
    0 @direct_again;
    default @failed;
}

# A block that sets no Host sends the name of its upstream.
map $http_host $uptier_origin_host {
    "~[.]uptier$" $uptier_host_header;
    default $http_host;
}
map $http_cdn_loop $uptier_cdn_loop {
    "" uptier;
    default "$http_cdn_loop, uptier";
}

# The router.
server {
    listen {local} backlog=4096;
{pass_through}    proxy_pass_header X-Accel-Buffering;
    proxy_pass_header X-Accel-Expires;
    proxy_pass_header X-Accel-Redirect;
    proxy_next_upstream error timeout;
    proxy_next_upstream_tries 2;
    error_page 418 = $uptier_start;

    set $uptier_site $http_uptier_site;
    set $uptier_target $http_uptier_target;

    location / {
        if ($uptier_site = "") { return 502 "uptier: this location lacks headers.conf\n"; }
        if ($uptier_origin = "") { return 502 "uptier: this hostname is not registered\n"; }
        # Once may be another CDN that runs uptier.
        if ($http_cdn_loop ~ "uptier.*uptier") { return 508 "uptier: the origin leads back to this CDN\n"; }
        return 418;
    }
{primary}{fallback}
    location @origin {
{to_origin}        proxy_read_timeout {origin_timeout};
        proxy_next_upstream_timeout {origin_timeout};
    }

    # nginx would repeat a PUT or a DELETE, so this tries again only if nothing at all was sent.
    location @direct {
{to_origin}        proxy_read_timeout 1h;
        proxy_next_upstream off;
        error_page 502 504 = $uptier_try_again;
    }
    location @direct_again {
{to_origin}        proxy_read_timeout 1h;
        proxy_next_upstream off;
    }
    location @failed { return 502; }
}
)";

// A peer's error page is an answer, and is passed on. Only a peer that gives none is a failure.
constexpr string_view kToPeer = R"(
    location @{hop} {
        proxy_pass {scheme}://$uptier_{hop}.pop.uptier;
{bind}{tls}        proxy_connect_timeout {connect_timeout};
        proxy_read_timeout {read_timeout};
        proxy_next_upstream_timeout {read_timeout};
        proxy_buffer_size 64k;  # More than a gate will pass, so that no origin can fail a PoP.
        proxy_ignore_headers X-Accel-Limit-Rate;
        proxy_set_header Host $http_host;
        proxy_set_header Connection "";
        proxy_set_header Uptier-From "{node}";
        proxy_set_header Uptier-Terms $uptier_terms;
        proxy_set_header Uptier-Otherwise {next};
        error_page 502 504 = {next};
    }
)";

constexpr string_view kPeerTls = R"(        proxy_ssl_certificate "{certificate}";
        proxy_ssl_certificate_key "{private_key}";
        proxy_ssl_trusted_certificate "{ca_file}";
        proxy_ssl_verify on;
        proxy_ssl_verify_depth 4;
        proxy_ssl_name $uptier_{hop};
        proxy_ssl_server_name off;
        proxy_ssl_protocols TLSv1.3;
)";

constexpr string_view kToOrigin = R"(        proxy_pass $uptier_origin;
        proxy_ssl_trusted_certificate "{ca_file}";
        proxy_ssl_verify on;
        proxy_ssl_verify_depth 4;
        proxy_ssl_name $uptier_sni;
        proxy_ssl_server_name on;
        proxy_ssl_protocols TLSv1.2 TLSv1.3;
        proxy_connect_timeout 4s;
        proxy_buffer_size 32k;
        proxy_ignore_headers X-Accel-Redirect X-Accel-Buffering X-Accel-Limit-Rate X-Accel-Charset;
        proxy_set_header Host $uptier_origin_host;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection $uptier_connection;
        proxy_set_header CDN-Loop $uptier_cdn_loop;
{dropped})";

constexpr string_view kGate = R"(
# The peers, by the address that they connect from{and_certificate}.
map "$realip_remote_addr{certificate_name}" $uptier_trusted {
    default 0;
{peers}}

# With both another origin and another generation than the edge, it would mix up old and new.
map "$uptier_terms $http_uptier_terms $uptier_own_purge $http_uptier_generation" $uptier_out_of_step {
    "~^([0-9]*) \1 " 0;
    "~ ([0-9]*) \1$" 0;
    default 1;
}

# An object that hashes to the node that asked goes back to its router, since its cache is waiting.
map $http_uptier_from $uptier_entry {
    {node} http://router.uptier;
    default $uptier_cache_entry$http_uptier_target;
}
map $http_uptier_from $uptier_entry_host {
    {node} $http_host;
    default $http_uptier_site;
}
map $http_uptier_scheme $uptier_cache_entry {
    https {https_entry};
    default http://http.cache.uptier;
}
{entries}
# The gate.
server {
    listen {listen} backlog=4096;
{tls}{pass_through}    proxy_pass_header X-Accel-Buffering;
    error_page 495 496 497 = @refuse;

    set $uptier_site $http_uptier_site;
    set $uptier_target $http_uptier_target;

    location / {
        if ($uptier_trusted = 0) { return 444; }
        if ($uptier_origin = "") { return 502; }
        if ($uptier_out_of_step) { return 502; }
        error_page 502 = @decline;

        proxy_pass $uptier_entry;
        proxy_bind {local};
        proxy_ssl_name $http_uptier_site;
        proxy_ssl_server_name on;
        proxy_ssl_verify off;  # It is this machine.
        proxy_read_timeout {read_timeout};
        proxy_next_upstream error;
        proxy_buffer_size 48k;
        proxy_ignore_headers X-Accel-Buffering X-Accel-Limit-Rate{redirects};
        proxy_set_header Host $uptier_entry_host;
        proxy_set_header Connection "";
        proxy_set_header Uptier-Hop peer;
        proxy_set_header X-Real-IP $http_uptier_client;
        proxy_set_header X-Forwarded-For $http_uptier_client;
    }

    # Sends the edge on to its next hop, with no mark against this PoP.
    location @decline {
        add_header X-Accel-Redirect $http_uptier_otherwise always;
        return 502;
    }
    location @refuse { return 444; }
}
)";

constexpr string_view kGateTls = R"(    ssl_certificate "{certificate}";
    ssl_certificate_key "{private_key}";
    ssl_client_certificate "{ca_file}";
    ssl_verify_client on;
    ssl_verify_depth 4;
    ssl_protocols TLSv1.3;
)";

constexpr string_view kCommonName = R"conf(
map $ssl_client_s_dn $uptier_peer_name {
    "~(?:^|(?<![\\\\]),)CN=([^,]+)" $1;
    default "";
}
)conf";

std::string WithTierFiles(string_view text, const RenderSettings& settings, string_view hop = "") {
  if (!settings.tier_tls()) return "";
  return Fill(text, {{"certificate", settings.tier_certificate},
                     {"private_key", settings.tier_private_key},
                     {"ca_file", settings.tier_ca_file},
                     {"hop", std::string(hop)}});
}

std::string ToPeer(string_view hop, string_view next, const View& view,
                   const RenderSettings& settings) {
  return Fill(
      kToPeer,
      {{"hop", std::string(hop)},
       {"next", std::string(next)},
       {"node", view.self ? view.self->name : ""},
       {"scheme", settings.tier_tls() ? "https" : "http"},
       {"bind", absl::StrCat("        proxy_bind ",
                             settings.bind_address.empty() ? "off" : settings.bind_address, ";\n")},
       {"tls", WithTierFiles(kPeerTls, settings, hop)},
       {"connect_timeout", Millis(settings.tier_connect_timeout)},
       {"read_timeout", Millis(settings.edge_timeout())}});
}

std::string EntryUpstream(string_view scheme, const Endpoint& entry) {
  return absl::StrCat("upstream ", scheme, ".cache.uptier { server ", entry.ToString(),
                      "; keepalive 32; }\n");
}

std::string TrustedPeers(const View& view, const RenderSettings& settings) {
  std::set<std::string> keys;
  for (const Peer& peer : view.peers) {
    keys.insert(
        absl::StrCat(peer.backend.address.ToString(), settings.tier_tls() ? " " + peer.pop : ""));
  }
  std::string lines;
  for (const std::string& key : keys) absl::StrAppend(&lines, "    ", NginxKeys()(key), " 1;\n");
  return lines;
}

}  // namespace

std::string NginxRouter(const View& view, const RenderSettings& settings) {
  std::string dropped;
  for (const string_view name :
       {"Site", "Target", "Scheme", "Client", "Generation", "Hop", "From", "Terms", "Otherwise"}) {
    absl::StrAppend(&dropped, "        proxy_set_header Uptier-", name, " \"\";\n");
  }
  return Fill(
      kRouter,
      {{"local", settings.local.ToString()},
       {"pass_through", std::string(kPassThrough)},
       {"primary", ToPeer("primary", "$uptier_try_fallback", view, settings)},
       {"fallback", ToPeer("fallback", "@origin", view, settings)},
       {"to_origin", Fill(kToOrigin, {{"ca_file", settings.origin_ca_file}, {"dropped", dropped}})},
       {"origin_timeout", Millis(settings.origin_timeout)}});
}

std::string NginxGate(const View& view, const RenderSettings& settings) {
  if (!view.self) return "";
  const Backend& self = view.self->backend;
  const std::string any_address = self.address.is_v4() ? "0.0.0.0" : "::";
  const Endpoint listener = {settings.bind_address.empty() ? any_address : settings.bind_address,
                             self.port};

  // The operator's blocks see the client's scheme for themselves. Other caches read it in a header.
  const bool own_blocks = !settings.whole_sites() && !settings.uses_varnish();
  std::string entries =
      EntryUpstream("http", own_blocks || settings.uses_varnish() ? settings.http_entry
                                                                  : settings.sites_listener());
  if (own_blocks) entries += EntryUpstream("https", settings.https_entry);

  const bool tls = settings.tier_tls();
  return absl::StrCat(
      tls ? kCommonName : "",
      Fill(kGate,
           {{"and_certificate", tls ? " and the PoP in their certificate" : ""},
            {"certificate_name", tls ? " $uptier_peer_name" : ""},
            {"peers", TrustedPeers(view, settings)},
            {"node", NginxKeys()(view.self->name)},
            {"https_entry", own_blocks ? "https://https.cache.uptier" : "http://http.cache.uptier"},
            {"entries", entries},
            // Varnish declines by redirecting, and lets no origin do so.
            {"redirects", settings.uses_varnish() ? "" : " X-Accel-Redirect"},
            {"listen", absl::StrCat(listener.ToString(), tls ? " ssl" : "")},
            {"tls", WithTierFiles(kGateTls, settings)},
            {"pass_through", std::string(kPassThrough)},
            {"local", settings.local.host},
            {"read_timeout", Millis(settings.upper_tier_timeout())}}));
}

}  // namespace uptier::edge
