// Renders the router, which nginx.h defines. Each hop is a named location, and a hop that fails
// passes the request to the next through error_page.

#include <algorithm>
#include <set>
#include <string>

#include "edge/nginx/fragments.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kHopMaps = R"conf(
# Where the router begins. A request that came from a peer, or whose URL the block has changed,
# passes no other cache, since an upper tier would not repeat it faithfully.
map "$uptier_direct $http_uptier_hop $uptier_rewritten $uptier_relayed" $uptier_start {
    "~^0 (client 0|replay)" $uptier_try_primary;
    "~1$" $uptier_relay_primary;
    "~^1" $uptier_try_direct;
    default @origin$uptier_timeout;
}
# An upper tier's block that drops the query too ends up with the same URL.
map "$uptier_target $request_uri" $uptier_rewritten {
    "~^([^ ]*)([?][^ ]*)? \1$" 0;
    default 1;
}
map $uptier_primary $uptier_try_primary {
    "" $uptier_try_origin;
    default @primary$uptier_slow;
}
map $uptier_fallback $uptier_try_fallback {
    "" $uptier_try_origin;
    default @fallback$uptier_slow;
}
# An upper tier whose cache fails can still relay.
map $uptier_relayed $uptier_try_origin {
    1 $uptier_relay_primary;
    default @origin$uptier_timeout;
}
map $uptier_upgrade $uptier_try_direct {
    "" @direct$uptier_timeout;
    default @direct;
}
map $uptier_primary $uptier_relay_primary {
    "" @failed;
    default @relay_primary;
}
map $uptier_fallback $uptier_relay_fallback {
    "" @failed;
    default @relay_fallback;
}

# nginx would repeat a PUT or a DELETE, so these go on only if nothing at all was sent. The tries at
# a pool stay within nginx's limit of ten redirects.
map "$uptier_pool $upstream_bytes_sent" $uptier_after_direct {
    volatile;
    "~^(0 0|1 0( : 0){0,5})$" $uptier_try_direct;
    default @failed;
}
map "$request_method $upstream_bytes_sent" $uptier_after_relay {
    "~^(GET|HEAD) | 0$" $uptier_relay_fallback;
    default @failed;
}
)conf";

constexpr string_view kHeaderMaps = R"conf(
# A block that sets no Host sends the name of its upstream.
map $http_host $uptier_origin_host {
    "~[.]uptier$" $uptier_host_header;
    default $http_host;
}
map $http_cdn_loop $uptier_cdn_loop {
    "" uptier;
    default "$http_cdn_loop, uptier";
}
map $uptier_prefix $uptier_origin_url {
    "" $uptier_origin;
    default $uptier_origin$uptier_prefix$request_uri;
}
map $uptier_prefix $uptier_leaves_prefix {
    "" 0;
    default $uptier_has_dots;
}
map $request_uri $uptier_has_dots { "~{parent_segment}" 1; }

# The origin gets the forwarding headers that the edge's block made, whatever an upper tier's block
# makes of them.
map $http_x_real_ip $uptier_sent_ip { "~^[[:xdigit:]:.]+$" $http_x_real_ip; }
map $http_uptier_hop:$http_uptier_forwarded $uptier_real_ip {
    "~^peer:ip=([^ ]*)" $1;
    default $http_x_real_ip;
}
map $http_uptier_hop:$http_uptier_forwarded $uptier_forwarded_for {
    "~^peer:ip=[^ ]* for=(.*)" $1;
    default $http_x_forwarded_for;
}
map $http_uptier_cache $uptier_fetch {
    EXPIRED refresh;
    default fill;
}

map $uptier_hop:$status $uptier_answered { "~^peer:5" 1; }
# The origin's lifetime, where reply.conf would give only its first line, or where the gate must
# have it even from a block that lacks reply.conf: for a reply that may be one client's.
map $uptier_hop|$upstream_http_cache_control|$sent_http_cache_control $uptier_guard {
    "~*^[a-z]*[|](?!.*(?:private|no-))([^|]+)[|]\1,|^peer[|]((?!.*age=[1-9])|.*(private|no-))"
        $sent_http_cache_control|$upstream_http_expires;
}
map $status $uptier_upgraded { 101 $upstream_http_upgrade; }
# nginx takes an interim reply for the final one, with all that follows as its body.
map $status $uptier_interim { "~^1" no; }
map $upstream_http_transfer_encoding$sent_trailer_uptier_whole $uptier_cut { chunked 1; }
)conf";

// nginx locks only objects that it does not hold, so every request for an expired one would be
// fetched, unless it may serve the old copy meanwhile. `proxy_cache_use_stale updating` would do
// that at any age, and against must-revalidate.
constexpr string_view kGraceMaps = R"conf(
map $http_uptier_cache:$sent_http_cache_control $uptier_origins_control {
    "~^GATE:" "";
    "~:(.+)" $1;
    default none;
}
map $uptier_origins_control $uptier_grace {
    "" "";
    "~*revalidate|s-maxage" "";
    "~*(stale-if-error=[0-9]+)" "stale-while-revalidate=60, $1";
    default "stale-while-revalidate=60, stale-if-error=0";
}
)conf";

constexpr string_view kGraceHeaders =
    R"(add_header Uptier-Cache-Control $uptier_origins_control always;
add_header Cache-Control $uptier_grace always;
)";

constexpr string_view kRouter = R"(
# The router.
server {
    listen {local} backlog=4096;
{pass_through}    # Varnish pipes a client's whole connection, so a second request could forge its headers.
    keepalive_timeout 0;
    proxy_pass_header X-Accel-Buffering;
    proxy_pass_header X-Accel-Expires;
    proxy_pass_header X-Accel-Redirect;
    proxy_hide_header Upgrade;
{hidden}    add_header Uptier-None "";
    error_page 418 = $uptier_start;

    set $uptier_site $http_uptier_site;
    set $uptier_target $http_uptier_target;
    set $uptier_hop $http_uptier_hop;

    location / {
        if ($uptier_site = "") { return 502 "uptier: this location lacks headers.conf\n"; }
        if ($uptier_origin = "") { return 502 "uptier: this hostname is not registered\n"; }
        # Once may be another CDN that runs uptier.
        if ($http_cdn_loop ~ "uptier.*uptier") { return 508 "uptier: the origin leads back to this CDN\n"; }
        if ($uptier_leaves_prefix) { return 400; }
        if ($uptier_too_large) { return 413; }
        if ($uptier_lacks_length) { return 411; }
        return 418;
    }
{hops}
    # A block serves its stale copy or its own error page only if it gets no reply at all.
    location @failed {
        if ($http_uptier_cache = EXPIRED) { return 444; }
        if ($upstream_status ~ "504$") { return 504; }
{own_error_page}        return 502;
    }

    # In HTTP/1.0 a body may end with its connection, so only a reset shows that it was cut.
    location @ended {
        reset_timedout_connection on;
        if ($uptier_cut) { return 444; }
        return 204;
    }
}
)";

// nginx records a trailer only once it has passed on a whole body. HTTP/1.0 does not send it.
constexpr string_view kEveryReply = R"(add_header Upgrade $uptier_upgraded always;
add_header X-Accel-Buffering $uptier_interim always;
if ($server_protocol = HTTP/1.0) { add_trailer Uptier-Whole 1 always; post_action @ended; }
)";

constexpr string_view kPeerLocations = R"(
    location @{hop}{suffix} {
{to_peer}        proxy_read_timeout {timeout};
        proxy_next_upstream error timeout;
        proxy_next_upstream_timeout {timeout};
        proxy_next_upstream_tries 2;
        proxy_set_header Connection "";
        error_page 502 504 = {next};
    }
)";

constexpr string_view kRelayLocation = R"(
    location @relay_{hop} {
{to_peer}        proxy_read_timeout 2h;  # The upper tier has the time-outs.
        proxy_next_upstream off;
        proxy_set_header Upgrade $uptier_upgrade;
        proxy_set_header Connection $uptier_connection;
        error_page 502 504 = {next};
    }
)";

// A peer's error page is an answer, and is passed on. The gate sends the edge on if it is not.
constexpr string_view kToPeer = R"(proxy_pass {scheme}://$uptier_{hop}.pop.uptier;
proxy_bind {bind};
{tls}proxy_ssl_name $uptier_{hop};
proxy_connect_timeout {connect_timeout};
proxy_buffer_size 64k;  # More than a gate will pass, so that no origin can fail a PoP.
proxy_ignore_headers X-Accel-Limit-Rate;
proxy_set_header Host $http_host;
proxy_set_header Via $uptier_via;
proxy_set_header Uptier-Hop "{kind} lookup={lookup} ip=$uptier_sent_ip for=$http_x_forwarded_for";
proxy_set_header Uptier-From "{node}";
proxy_set_header Uptier-Terms $uptier_terms;
proxy_set_header Uptier-Otherwise {otherwise};
proxy_set_header Uptier-Cache "";
proxy_set_header Uptier-Forwarded "";
proxy_set_header Uptier-Lookup "";
proxy_set_header Uptier_Generation "";  # To nginx's variables, this is the same name.
)";

constexpr string_view kOriginLocations = R"(
    location @origin{suffix} {
{to_origin}        proxy_read_timeout {timeout};
        proxy_next_upstream error timeout;
        proxy_next_upstream_timeout {timeout};
        proxy_next_upstream_tries 8;
        error_page 502 504 = @failed;
    }
    location @direct{suffix} {
{to_origin}        proxy_read_timeout {direct_timeout};
        proxy_next_upstream off;
        error_page 502 504 = $uptier_after_direct;
    }
)";

constexpr string_view kToOrigin = R"(proxy_pass $uptier_origin_url;
{tls}proxy_ssl_name $uptier_sni;
proxy_connect_timeout 4s;
proxy_buffer_size 32k;
proxy_ignore_headers X-Accel-Redirect X-Accel-Buffering X-Accel-Limit-Rate X-Accel-Charset;
proxy_set_header Host $uptier_origin_host;
proxy_set_header Upgrade $uptier_upgrade;
proxy_set_header Connection $uptier_connection;
proxy_set_header CDN-Loop $uptier_cdn_loop;
proxy_set_header Via $uptier_via;
proxy_set_header X-Forwarded-For $uptier_forwarded_for;
proxy_set_header X-Real-IP $uptier_real_ip;
proxy_set_header HTTP2-Settings "";
proxy_set_header Proxy-Connection "";
add_header Uptier-Answered $uptier_answered always;
)";

// A block that lacks reply.conf passes these on to the gate, as it would any unknown header.
constexpr string_view kForTheGate =
    R"(add_header Uptier-Accel-Buffering $uptier_reply_buffering always;
add_header Uptier-Accel-Expires $uptier_reply_expires always;
add_header Uptier-Vary $uptier_reply_vary always;
)";

class RouterWriter {
 public:
  RouterWriter(const View& view, const RenderSettings& settings)
      : view_(view), settings_(settings) {}

  std::string Write() const {
    return absl::StrCat(
        kHopMaps, Fill(kHeaderMaps, {{"parent_segment", std::string(kParentSegment)}}),
        adds_grace() ? kGraceMaps : "",
        Fill(kRouter,
             {{"local", settings_.local.ToString()},
              {"pass_through", std::string(kPassThrough)},
              {"hidden", Indent(HideReplyHeaders() + "proxy_hide_header Uptier-Cache-Control;", 4)},
              {"own_error_page", settings_.has_own_blocks()
                                     ? "        if ($uptier_hop != peer) { return 444; }\n"
                                     : ""},
              {"hops", PeerLocations() + RelayLocations() + OriginLocations()}}));
  }

 private:
  bool adds_grace() const { return settings_.has_sites_block(); }
  std::string EveryReply() const {
    return absl::StrCat(adds_grace() ? kGraceHeaders : "", kEveryReply);
  }

  // `otherwise` is where the peer sends the request if it declines.
  std::string ToPeer(const std::string& hop, const std::string& kind,
                     const std::string& otherwise) const {
    const std::string lines =
        Fill(kToPeer, {{"hop", hop},
                       {"kind", kind},
                       {"lookup", settings_.uses_varnish() ? "$http_uptier_lookup" : ""},
                       {"otherwise", otherwise},
                       {"node", view_.self ? view_.self->name : ""},
                       {"scheme", settings_.tier_tls() ? "https" : "http"},
                       {"bind", settings_.bind_address.empty() ? "off" : settings_.bind_address},
                       {"tls", PeerTls(settings_)},
                       {"connect_timeout", Millis(settings_.tier_connect_timeout)}});
    return Indent(lines + EveryReply(), 8);
  }

  std::string PeerLocations() const {
    std::string text;
    for (const auto& [suffix, timeout] : TierTimeouts(view_, settings_)) {
      for (const auto& [hop, next] :
           {std::pair("primary", "$uptier_try_fallback"), {"fallback", "$uptier_try_origin"}}) {
        text += Fill(kPeerLocations, {{"hop", hop},
                                      {"suffix", suffix},
                                      {"to_peer", ToPeer(hop, "$uptier_fetch", next)},
                                      {"timeout", Millis(timeout + kEdgeMargin)},
                                      {"next", next}});
      }
    }
    return text;
  }

  std::string RelayLocations() const {
    if (std::ranges::none_of(view_.sites, &SiteView::relayed)) return "";
    return Fill(kRelayLocation, {{"hop", "primary"},
                                 {"to_peer", ToPeer("primary", "relay", "$uptier_relay_fallback")},
                                 {"next", "$uptier_after_relay"}}) +
           Fill(kRelayLocation, {{"hop", "fallback"},
                                 {"to_peer", ToPeer("fallback", "relay", "@failed")},
                                 {"next", "@failed"}});
  }

  std::string OriginLocations() const {
    std::string to_origin = Fill(kToOrigin, {{"tls", OriginTls(settings_)}});
    // With no address of its own, the node keeps any proxy_bind of the http block.
    if (!settings_.bind_address.empty()) to_origin += "proxy_bind $uptier_bind;\n";
    for (const string_view name : kRequestHeaderNames)
      absl::StrAppend(&to_origin, "proxy_set_header Uptier-", name, " \"\";\n");
    to_origin = Indent(
        absl::StrCat(
            to_origin, settings_.uses_varnish() ? "" : kForTheGate,
            settings_.has_own_blocks() ? "add_header Uptier-Lifetime $uptier_guard always;\n" : "",
            EveryReply()),
        8);

    std::set<TimeoutClass> classes = {OriginTimeout({}, settings_)};
    for (const SiteView& site : view_.sites) classes.insert(OriginTimeout(site, settings_));
    std::string text;
    for (const auto& [suffix, timeout] : classes) {
      // Unless the site has a time-out, nothing cuts off a slow write or a quiet WebSocket.
      text += Fill(kOriginLocations, {{"suffix", suffix},
                                      {"to_origin", to_origin},
                                      {"timeout", Millis(timeout)},
                                      {"direct_timeout", suffix.empty() ? "1h" : Millis(timeout)}});
    }
    return text;
  }

  const View& view_;
  const RenderSettings& settings_;
};

}  // namespace

std::string NginxRouter(const View& view, const RenderSettings& settings) {
  return RouterWriter(view, settings).Write();
}

}  // namespace uptier::edge
