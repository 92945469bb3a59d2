// Renders the gate, which nginx.h defines.

#include <set>
#include <string>

#include "edge/nginx/fragments.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kGateRequestMaps = R"conf(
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
    {node} @router;
    default $uptier_other_entry;
}
map $http_uptier_hop $uptier_other_entry {
    "~^relay" @router;
    default @cache$uptier_slow;
}
map $http_uptier_scheme $uptier_cache_entry {
    https {https_entry};
    default http://http.cache.uptier;
}
map $http_uptier_hop $uptier_forwarded { "~^[^ ]+ lookup=[^ ]* (ip=.*)" $1; }
{entries})conf";

// Varnish gets another Varnish's request as that has finished it, and any other as the client sent
// it. By default it refuses a header of over 8 KB.
constexpr string_view kVarnishRequestMaps = R"conf(
map $http_uptier_hop $uptier_finished { "~^[^ ]+ lookup=[^ ]" 1; }
map $uptier_finished $uptier_entry_url {
    1 $request_uri;
    default $http_uptier_target;
}
map $uptier_finished $uptier_entry_host {
    1 $http_host;
    default $http_uptier_site;
}
map $http_uptier_target $uptier_short_target { "~^.{1,4000}$" $http_uptier_target; }
)conf";

constexpr string_view kGateReplyMaps = R"conf(
# An error that the origin did not give is this node's own, and the edge is sent to its next hop. Or
# the origin gave no answer, and the edge is sent where it may use a stale copy or its error page.
map "$status $upstream_http_uptier_answered $http_uptier_hop" $uptier_send_on {
    "~^50[03]  (?!relay)" $http_uptier_otherwise;
    "~^(502  fill|50[24]  refresh)" @failed;
}

# An edge must not keep a stale copy as fresh. A block without reply.conf does not say if a copy is
# stale, so then the edge keeps none that could be.
map "$uptier_entry $upstream_http_uptier_cache_status $sent_http_cache_control" $uptier_peer_expires {
    "~^@cache[^ ]* (STALE|UPDATING| .*stale-)" $uptier_expired;
    default $uptier_origins_expires;
}
# After a 304, nginx renews its copy unless it is given a time in the past.
map $status $uptier_expired {
    304 @1;
    default 0;
}
map $upstream_http_uptier_accel_expires $uptier_origins_expires {
    "" $upstream_http_x_accel_expires;
    default $upstream_http_uptier_accel_expires;
}

map $upstream_http_uptier_lifetime $uptier_control {
    "~^(.*)[|]" $1;
    default $upstream_http_cache_control;
}
map $upstream_http_uptier_lifetime $uptier_expiry {
    "~[|]([^|]*)$" $1;
    default $upstream_http_expires;
}

# A block with gzip_proxied compresses in spite of Via, and the edge must then keep the encodings
# apart. It reads only the last Vary line, so that must repeat the origin's.
map "$upstream_http_content_length|$upstream_http_content_encoding|$upstream_http_uptier_vary|$upstream_http_vary" $uptier_peer_vary {
    "~^[|][^|]+[|]([^|]+)[|]" "$1, Accept-Encoding";
    "~*^[|][^|]+[|][|](?!.*accept-encoding)(.+)" "$1, Accept-Encoding";
    "~^[|][^|]+[|][|]$" Accept-Encoding;
}
)conf";

constexpr string_view kGate = R"(
# The gate.
server {
{listener}    proxy_bind {local};
    proxy_ignore_headers X-Accel-Buffering X-Accel-Limit-Rate{redirects};

    set $uptier_site $http_uptier_site;
    set $uptier_target $http_uptier_target;

    location / {
        error_page 418 = $uptier_entry;
        error_page 502 = @decline;
        if ($uptier_trusted = 0) { return 444; }
        if ($uptier_origin = "") { return 502; }
        if ($uptier_relayed) { return 502; }
        if ($uptier_out_of_step) { return 502; }
        return 418;
    }
{to_cache}
    location @router {
        proxy_pass http://router.uptier;
        proxy_read_timeout 2h;  # The router has the time-outs.
        proxy_next_upstream off;
        proxy_ignore_headers X-Accel-Buffering X-Accel-Limit-Rate X-Accel-Redirect;
        proxy_set_header Host $http_host;
        proxy_set_header Upgrade $uptier_upgrade;
        proxy_set_header Connection $uptier_connection;
        proxy_set_header Uptier-Hop peer;
        proxy_set_header Uptier-Cache GATE;
        proxy_set_header Uptier-Forwarded "";
        proxy_set_header Uptier_Forwarded "";
{reply}    }

    # Sends the edge on to its next hop, with no mark against this PoP.
    location @decline {
        add_header X-Accel-Redirect $http_uptier_otherwise always;
        return 502;
    }
}
)";

constexpr string_view kToCache = R"(
    location @cache{suffix} {
        proxy_pass $uptier_cache_entry{url};
        proxy_ssl_name $http_uptier_site;
        proxy_ssl_server_name on;
        proxy_ssl_verify off;  # It is this machine.
        proxy_read_timeout {timeout};
        proxy_next_upstream error;
        proxy_set_header Host {host};
        proxy_set_header Connection "";
        proxy_set_header Via $uptier_via;
        proxy_set_header X-Real-IP $http_uptier_client;
        proxy_set_header X-Forwarded-For $http_uptier_client;
        proxy_set_header Uptier-Forwarded $uptier_forwarded;
        proxy_set_header Uptier_Forwarded "";  # To nginx's variables, this is the same name.
        proxy_set_header Uptier-Hop {hop};
        proxy_set_header Uptier-Target {target};
        proxy_set_header Uptier-From "";
        proxy_set_header Uptier-Otherwise "";
        error_page 502 = @decline;
{reply}    }
)";

constexpr string_view kReplyToEdge = R"(proxy_pass_header X-Accel-Buffering;
add_header X-Accel-Redirect $uptier_send_on always;
add_header X-Accel-Buffering $upstream_http_uptier_accel_buffering always;
add_header X-Accel-Expires $uptier_peer_expires always;
add_header Vary $uptier_peer_vary always;
)";

// What an operator's block says to browsers, as with `expires`, must not decide what an edge keeps.
constexpr string_view kOriginsLifetime = R"(proxy_hide_header Cache-Control;
proxy_hide_header Expires;
add_header Cache-Control $uptier_control always;
add_header Expires $uptier_expiry always;
)";

constexpr string_view kCommonName = R"conf(
map $ssl_client_s_dn $uptier_peer_name {
    "~(?:^|(?<![\\\\]),)CN=([^,]+)" $1;
    default "";
}
)conf";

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

std::string GateRequestMaps(const View& view, const Peer& self, const RenderSettings& settings) {
  // The operator's blocks see the client's scheme for themselves. Other caches read it in a header.
  const bool own_blocks = settings.has_own_blocks();
  std::string entries =
      EntryUpstream("http", own_blocks || settings.uses_varnish() ? settings.http_entry
                                                                  : settings.sites_listener());
  if (own_blocks) entries += EntryUpstream("https", settings.https_entry);
  const bool tls = settings.tier_tls();
  return absl::StrCat(
      tls ? kCommonName : "",
      Fill(kGateRequestMaps,
           {{"and_certificate", tls ? " and the PoP in their certificate" : ""},
            {"certificate_name", tls ? " $uptier_peer_name" : ""},
            {"peers", TrustedPeers(view, settings)},
            {"node", NginxKeys()(self.name)},
            {"https_entry", own_blocks ? "https://https.cache.uptier" : "http://http.cache.uptier"},
            {"entries", entries}}),
      settings.uses_varnish() ? kVarnishRequestMaps : "");
}

std::string ReplyToEdge(bool from_own_block) {
  return Indent(
      absl::StrCat(HideReplyHeaders(), from_own_block ? kOriginsLifetime : "", kReplyToEdge), 8);
}

std::string CacheLocations(const View& view, const RenderSettings& settings) {
  const bool varnish = settings.uses_varnish();
  std::string text;
  for (const auto& [suffix, timeout] : TierTimeouts(view, settings)) {
    text += Fill(kToCache, {{"suffix", suffix},
                            {"reply", ReplyToEdge(settings.has_own_blocks())},
                            {"timeout", Millis(timeout + kUpperTierMargin)},
                            {"url", varnish ? "$uptier_entry_url" : "$http_uptier_target"},
                            {"host", varnish ? "$uptier_entry_host" : "$http_uptier_site"},
                            {"hop", varnish ? "$http_uptier_hop" : "peer"},
                            {"target", varnish ? "$uptier_short_target" : "\"\""}});
  }
  return text;
}

}  // namespace

std::string NginxGate(const View& view, const RenderSettings& settings) {
  if (!view.self) return "";
  return absl::StrCat(
      GateRequestMaps(view, *view.self, settings), kGateReplyMaps,
      Fill(kGate, {{"listener", GateListener(*view.self, settings)},
                   {"local", settings.local.host},
                   // Varnish declines by redirecting, and lets no origin do so.
                   {"redirects", settings.uses_varnish() ? "" : " X-Accel-Redirect"},
                   {"reply", ReplyToEdge(false)},
                   {"to_cache", CacheLocations(view, settings)}}));
}

}  // namespace uptier::edge
