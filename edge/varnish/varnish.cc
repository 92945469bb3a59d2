#include "edge/varnish/varnish.h"

namespace uptier::edge {
namespace {

constexpr string_view kVclPreamble =
    R"(# Written by uptier. Include it after your own backends, and before your own subroutines.

import blob;
import directors;
import std;

# The agent finds the running version in the list of backends. Nothing is sent to this one.
backend uptier_version_{version} { .host = "127.0.0.1"; .port = "1"; }
sub vcl_init { if (false) { std.log(uptier_version_{version}); } }

# Varnish refuses a subroutine that nothing calls.
sub vcl_recv { if (false) { call uptier_bypass; call uptier_decode_path; } }
)";

constexpr string_view kRequests = R"vcl(
sub vcl_recv {
    if (local.socket == "tier" && req.restarts == 0 && req.esi_level == 0) {
        call uptier_from_peer;
    } else if (local.socket == "tier" && req.http.Uptier-Key == "differs") {
        set req.http.Uptier-Key = "added";
        return (hash);
    } else {
        call uptier_from_client;
    }
}

sub uptier_from_client {
    unset req.http.Uptier-Attempt;
    unset req.http.Uptier-Bypass;
    unset req.http.Uptier-Cache;
    unset req.http.Uptier-Fetch;
    unset req.http.Uptier-Forwarded;
    unset req.http.Uptier-Generation;
    unset req.http.Uptier-Key;
    unset req.http.Uptier-Lookup;
    unset req.http.Uptier-Pop;
    unset req.http.Uptier-Relay;
    unset req.http.Uptier-Via;
    set req.http.Uptier-Site = std.tolower(regsub(req.http.Host, "[.]?(:[0-9]*)?$", ""));
    set req.http.Uptier-Target = req.url;
    set req.http.Uptier-Client = client.ip;
    set req.http.Uptier-Scheme = "http";
    if (std.port(server.ip) == 443) { set req.http.Uptier-Scheme = "https"; }
    set req.http.Uptier-Hop = "replay";
    call uptier_find_site;
    # An upper tier would not repeat a restart.
    if (req.restarts > 0) { call uptier_no_tiers; }
    if (!req.http.Uptier-Site) {
        unset req.http.Uptier-Target;
        unset req.http.Uptier-Client;
        unset req.http.Uptier-Scheme;
        unset req.http.Uptier-Terms;
        unset req.http.Uptier-Hop;
    } else {
        std.collect(req.http.CDN-Loop);
        std.collect(req.http.Via);
        if (req.http.CDN-Loop ~ "uptier.*uptier") {
            return (synth(508, "The origin leads back to this CDN"));
        }
    }
}

sub uptier_bypass {
    call uptier_no_tiers;
    set req.http.Uptier-Bypass = "1";
}

sub uptier_no_tiers {
    if (!req.http.Uptier-Relay) { unset req.http.Uptier-Via; }
    set req.http.Uptier-Hop = "peer";
}

sub uptier_from_peer {
    if (remote.ip !~ uptier_peers) { return (synth(403, "Not a peer")); }
    if (!req.http.Uptier-Site) { return (synth(200, "Ready")); }

    # Another Varnish has run your VCL on the request already, and with the client's own client.ip.
    # One in the other mode hashes differently, so its request is run again.
    unset req.http.Uptier-Cache;
    unset req.http.Uptier-Fetch;
    unset req.http.Uptier-Key;
    unset req.http.Uptier-Lookup;
    if (req.http.Uptier-Hop ~ "^[a-z]+ lookup=(none|{mode}:)") {
        set req.http.Uptier-Fetch = req.http.Host + " " + req.url;
        set req.http.Uptier-Lookup = regsub(req.http.Uptier-Hop, "^[a-z]+ lookup=([^ ]+).*", "\1");
        # Varnish has added the peer.
        set req.http.X-Forwarded-For = regsub(req.http.X-Forwarded-For, "(, )?[^,]*$", "");
        if (req.http.X-Forwarded-For == "") { unset req.http.X-Forwarded-For; }
    } else {
        set req.http.X-Forwarded-For = req.http.Uptier-Client;
    }

    # The request as the client sent it. It keeps the edge's generation, so that this tier never
    # answers from before a purge that the edge has seen.
    set req.http.Host = req.http.Uptier-Site;
    if (req.http.Uptier-Target) { set req.url = req.http.Uptier-Target; }
    set req.http.Uptier-Target = req.url;
    unset req.http.Uptier-Relay;
    set req.http.Uptier-Via = "";
    set req.http.Uptier-Edge-Terms = req.http.Uptier-Terms;
    set req.http.Uptier-Edge-Generation = req.http.Uptier-Generation;
    set req.http.Uptier-Generation = "";
    call uptier_find_site;
    # With both another origin and another generation than the edge, it would mix up old and new.
    if (!req.http.Uptier-Site || req.http.Uptier-Relay ||
        (req.http.Uptier-Terms != req.http.Uptier-Edge-Terms &&
         req.http.Uptier-Generation != req.http.Uptier-Edge-Generation)) {
        return (synth(421, "Not known here yet"));
    }
    set req.http.Uptier-Generation = req.http.Uptier-Edge-Generation;
    unset req.http.Uptier-Edge-Terms;
    unset req.http.Uptier-Edge-Generation;
    call uptier_avoid_deadlock;
    call uptier_no_tiers;
}

sub vcl_hash {
    if (req.http.Uptier-Generation ~ ".") { hash_data(req.http.Uptier-Generation); }
    # A request that the origin has led back here must not wait for its own fetch.
    if (req.http.Uptier-Site && req.http.CDN-Loop ~ "uptier") { hash_data("looped"); }
    if (req.http.Uptier-Key == "added") { hash_data(regsub(req.http.Uptier-Lookup, ",.*", "")); }
    if (req.http.Uptier-Via && (req.hash_always_miss || req.grace >= 0s)) {
        set req.http.Uptier-Lookup = "" + req.hash_always_miss + "," + req.grace;
    }
}

sub vcl_deliver {
    if (local.socket == "tier") {
        set resp.do_esi = false;
    } else {
        unset resp.http.Uptier-Answered;
    }
}

# An error after this, as from return (abandon), is the origin's. A failure of VCL undoes the mark.
sub vcl_miss { if (local.socket == "tier") { set req.http.Uptier-Cache = "MISS"; } }

sub vcl_synth {
    if (local.socket == "tier") {
        if (resp.reason == "Not a peer" || resp.reason == "Not known here yet" ||
            (req.method == "GET" && (resp.status == 500 || resp.status == 503) && req.http.Uptier-Cache != "MISS")) {
            set resp.http.{declined};
            if (req.http.Upgrade) { set resp.http.Connection = "close"; }
        } else if (resp.status >= 500) {
            set resp.http.Uptier-Answered = "1";
        }
    }
}

sub vcl_backend_response {
    # RFC 9111 forbids the default grace for these.
    if (bereq.http.Uptier-Site) { std.collect(beresp.http.Cache-Control); }
    if (bereq.http.Uptier-Site && beresp.http.Cache-Control ~ "(?i)(must|proxy)-revalidate") {
        set beresp.keep = beresp.keep + beresp.grace;
        set beresp.grace = 0s;
    }
}

# What an upper tier needs in order to look the object up as this node did: the hash, the two
# settings from vcl_hash, and the Host and the URL as your vcl_recv left them.
sub uptier_describe_lookup {
    if (!bereq.http.Uptier-Lookup) { set bereq.http.Uptier-Lookup = "false,-1"; }
    set bereq.http.Uptier-Lookup = "{mode}:" + blob.encode(BASE64, blob = bereq.hash) + "," + bereq.http.Uptier-Lookup + ",";
    if (bereq.http.Host ~ "^[^, ]{1,300}$" && bereq.url ~ "^[^ ]{1,4000}$") {
        set bereq.http.Uptier-Lookup = bereq.http.Uptier-Lookup + bereq.http.Host + "," + bereq.url;
    }
}
)vcl";

constexpr string_view kOwnRouting = R"vcl(
# Two nodes on different plans may each hold an object while asking the other for it, and Varnish's
# waiting list has no time-out.
sub uptier_avoid_deadlock {
    if (req.http.Uptier-Via ~ ".") {
        call uptier_first_hop;
        if (std.healthy(req.backend_hint) && req.backend_hint != uptier_self) {
            set req.hash_ignore_busy = true;
        }
    }
}

# Each attempt takes the next PoP of Uptier-Via. What cannot be cached goes straight to the origin,
# unless this PoP may not connect to it.
sub vcl_backend_fetch {
    if (bereq.http.Uptier-Site) {
        unset bereq.http.Uptier-Pop;
        if (bereq.http.Uptier-Via ~ "." && (bereq.http.Uptier-Relay || (!bereq.uncacheable && bereq.method == "GET"))) {
            if (bereq.retries == 0) { call uptier_to_primary; }
            if (bereq.retries == 1) { call uptier_to_fallback; }
        }
        call uptier_set_timeout;
        if (bereq.http.Uptier-Pop) {
            set bereq.first_byte_timeout = bereq.first_byte_timeout + {edge_margin};
            set bereq.between_bytes_timeout = bereq.first_byte_timeout;
            if (bereq.uncacheable || bereq.http.Uptier-Hop == "peer") {
                set bereq.http.Uptier-Hop = "relay lookup=none";
            } else {
                call uptier_describe_lookup;
                set bereq.http.Uptier-Hop = "fill lookup=" + bereq.http.Uptier-Lookup;
            }
            call uptier_to_peer;
        } else {
            set bereq.between_bytes_timeout = bereq.first_byte_timeout;
            set bereq.http.Uptier-Attempt = bereq.retries;  # vcl_pipe, which shares the rest, has none.
            call uptier_to_origin;
            if (bereq.http.Uptier-Fetch) { unset bereq.http.Uptier-Fetch; return (fetch); }
        }
    }
}

sub vcl_pipe {
    if (bereq.http.Uptier-Site) {
        if (bereq.http.Uptier-Relay && bereq.http.Uptier-Via ~ ".") {
            call uptier_to_primary;
            if (!std.healthy(bereq.backend)) { call uptier_to_fallback; }
            set bereq.http.Uptier-Hop = "relay lookup=none";
            call uptier_to_peer;
        } else {
            call uptier_to_origin;
        }
    }
}

sub uptier_to_primary {
    set bereq.http.Uptier-Pop = regsub(bereq.http.Uptier-Via, " .*", "");
    call uptier_next_hop;
}

sub uptier_to_fallback {
    if (bereq.http.Uptier-Via ~ " ") {
        set bereq.http.Uptier-Pop = regsub(bereq.http.Uptier-Via, "^[^ ]* ", "");
        call uptier_next_hop;
    }
}

sub uptier_to_peer {
    unset bereq.http.Uptier-Lookup;
    unset bereq.http.Uptier-Relay;
    # By default Varnish refuses a header of over 8 KB.
    if (bereq.http.Uptier-Target !~ "^.{1,8000}$") { unset bereq.http.Uptier-Target; }
}

sub uptier_to_origin {
    call uptier_restore_fetch;
    call uptier_find_origin;
    if (bereq.http.Uptier-Hop) {
        set bereq.http.CDN-Loop = regsub(bereq.http.CDN-Loop + ", uptier", "^, ", "");
        set bereq.http.Via = regsub(bereq.http.Via + ", 1.1 uptier", "^, ", "");
    }
    unset bereq.http.Uptier-Attempt;
    unset bereq.http.Uptier-Bypass;
    unset bereq.http.Uptier-Cache;
    unset bereq.http.Uptier-Client;
    unset bereq.http.Uptier-Generation;
    unset bereq.http.Uptier-Hop;
    unset bereq.http.Uptier-Key;
    unset bereq.http.Uptier-Lookup;
    unset bereq.http.Uptier-Relay;
    unset bereq.http.Uptier-Scheme;
    unset bereq.http.Uptier-Target;
    unset bereq.http.Uptier-Terms;
    unset bereq.http.Uptier-Via;
    # Varnish sends a request again if a kept connection fails, even a write, so none is kept.
    set bereq.http.Connection = "close";
}

# The next hop must get the request as it was before your vcl_backend_fetch.
sub uptier_try_next_hop {
    std.rollback(bereq);
    return (retry);
}

# A peer's error page is an answer, and is passed on, unless the peer says that it is its own.
sub vcl_backend_response {
    if (bereq.http.Uptier-Pop && beresp.http.Uptier-Declined) { call uptier_try_next_hop; }
    unset beresp.http.Uptier-Declined;
}

sub vcl_backend_error {
    # A write goes on only if there was no healthy peer to send it to.
    if (bereq.http.Uptier-Pop && (bereq.method ~ "^(GET|HEAD)$" || !bereq.backend)) {
        call uptier_try_next_hop;
    }
    # Another member of a pool may do, for a read that did not wait out its time.
    if ("" + bereq.backend ~ "^uptier_origin_[0-9]+_" && bereq.method ~ "^(GET|HEAD)$" &&
        bereq.retries < 4 && now - bereq.time < bereq.first_byte_timeout) {
        call uptier_try_next_hop;
    }
}
)vcl";

constexpr string_view kThroughNginx = R"vcl(
backend uptier_router {
    .host = "{host}";
    .port = "{port}";
    .first_byte_timeout = 2h;  # The router has the time-outs.
    .between_bytes_timeout = 2h;
}

# Two nodes on different plans may each hold an object while asking the other for it, and Varnish's
# waiting list has no time-out.
sub uptier_avoid_deadlock {
    if (req.http.Uptier-Via == "elsewhere") { set req.hash_ignore_busy = true; }
}

sub vcl_backend_fetch {
    if (bereq.http.Uptier-Site) {
        if (bereq.uncacheable || bereq.retries > 0) { set bereq.http.Uptier-Hop = "peer"; }
        if (bereq.http.Uptier-Hop == "replay") { call uptier_describe_lookup; }
        call uptier_to_origin;
        if (bereq.http.Uptier-Fetch) { unset bereq.http.Uptier-Fetch; return (fetch); }
    }
}

sub vcl_pipe {
    if (bereq.http.Uptier-Site) {
        set bereq.http.Uptier-Hop = "peer";
        call uptier_to_origin;
    }
}

sub uptier_to_origin {
    call uptier_restore_fetch;
    set bereq.backend = uptier_router;
    # nginx's variables take an underscore for a hyphen, so a client could forge ours with these.
{lookalikes}    unset bereq.http.Uptier-Bypass;
    unset bereq.http.Uptier-Key;
    unset bereq.http.Uptier-Via;
    {host_header}
    set bereq.http.Connection = "close";
}

sub vcl_backend_response {
    # The gate would obey it.
    unset beresp.http.X-Accel-Redirect;
    # An nginx says so of a stale copy, since it gives no Age.
    if (bereq.http.Uptier-Site && beresp.http.X-Accel-Expires ~ "^(0|@1)$") { set beresp.ttl = 0s; }
}

# The router had an answer that Varnish cannot read, so the fault is the origin's.
sub vcl_backend_error { if (bereq.http.Uptier-Site) { set beresp.http.Uptier-Answered = "1"; } }

sub vcl_deliver {
    if (local.socket == "tier") {
        set resp.http.Uptier-Cache-Status = "FRESH";
        if (obj.hits > 0 && obj.ttl <= 0s) { set resp.http.Uptier-Cache-Status = "STALE"; }
    } else if (req.http.Uptier-Site) {
        unset resp.http.X-Accel-Expires;
    }
}
)vcl";

constexpr string_view kSitesVcl = R"(
# The sites. What this leaves undecided goes to your own VCL, and then to the built-in one.
sub vcl_recv {
    if (req.http.Uptier-Site && !req.http.Uptier-Fetch) {
        set req.http.Host = req.http.Uptier-Site;
        set req.http.X-Forwarded-For = req.http.Uptier-Client;
        set req.http.X-Real-IP = req.http.Uptier-Client;
        set req.http.X-Forwarded-Proto = req.http.Uptier-Scheme;
        set req.http.X-Forwarded-Host = req.http.Uptier-Site;
        unset req.http.Forwarded;
        if (req.http.Upgrade ~ "(?i)^websocket$" && req.method == "GET") { return (pipe); }
        unset req.http.Upgrade;
        if (req.http.Uptier-Bypass) { return (pass); }
    }
}

sub vcl_hash {
    if (req.http.Uptier-Site) { hash_data(req.http.Uptier-Scheme); }
}

# As in nginx, only the origin's own headers make a reply fresh.
sub vcl_backend_response {
    if (bereq.http.Uptier-Site && beresp.http.X-Accel-Expires ~ "^[0-9]{1,9}$") {
        set beresp.ttl = std.duration(beresp.http.X-Accel-Expires + "s", 0s) - beresp.age;
    } else if (bereq.http.Uptier-Site && !beresp.http.Expires &&
               beresp.http.Cache-Control !~ "(?i)(max-age|s-maxage)=") {
        set beresp.ttl = 0s;
    }
}
)";

// These come last, since they end subroutines that the parts above add to.
constexpr string_view kFinishedRequests = R"vcl(
# Another Varnish's request skips your vcl_recv, vcl_backend_fetch and vcl_deliver, which that one
# runs. What vcl_deliver says to browsers must not decide what an edge keeps.
sub vcl_deliver { if (req.http.Uptier-Fetch && local.socket == "tier") { return (deliver); } }
sub vcl_recv {
    # It is relayed for a PoP that may not connect to the origin, and is not to be looked up.
    if (req.http.Uptier-Fetch && req.http.Uptier-Lookup == "none") {
        if (req.http.Upgrade) { return (pipe); }
        return (pass);
    }
    if (req.http.Uptier-Fetch) {
        set req.hash_always_miss = req.http.Uptier-Lookup ~ "^[^,]*,true";
        if (req.http.Uptier-Lookup ~ "^[^,]*,[^,]*,[0-9]") {
            set req.grace = std.duration(regsub(req.http.Uptier-Lookup, "^[^,]*,[^,]*,([^,]*).*", "\1s"), 0s);
        }
        if (req.http.Uptier-Lookup ~ "^([^,]*,){4}") {
            set req.http.Host = regsub(req.http.Uptier-Lookup, "^(?:[^,]*,){3}([^,]*).*", "\1");
            set req.url = regsub(req.http.Uptier-Lookup, "^([^,]*,){4}", "");
        }
        return (hash);
    }
}

# If the edge's hash has something that this one lacks, such as client.ip, it is added.
sub uptier_compare_hash {
    if (req.http.Uptier-Fetch && !req.http.Uptier-Key &&
        "{mode}:" + blob.encode(BASE64, blob = req.hash) != regsub(req.http.Uptier-Lookup, ",.*", "")) {
        set req.http.Uptier-Key = "differs";
        return (restart);
    }
}
sub vcl_hit { call uptier_compare_hash; }
sub vcl_miss { call uptier_compare_hash; }

sub uptier_restore_fetch {
    if (bereq.http.Uptier-Fetch && bereq.http.Uptier-Hop) {
        set bereq.http.Host = regsub(bereq.http.Uptier-Fetch, " .*", "");
        set bereq.url = regsub(bereq.http.Uptier-Fetch, "^[^ ]* ", "");
    }
}

# A pipe lasts as long as the client's connection. If the origin refuses the upgrade it must close
# that, or it would get the client's requests for other sites.
sub vcl_pipe {
    if (req.http.Uptier-Site && req.http.Upgrade && ({whole_sites} || req.http.Uptier-Fetch)) {
        set bereq.http.Upgrade = req.http.Upgrade;
        set bereq.http.Connection = "upgrade, close";
    }
    if (req.http.Uptier-Fetch) { unset bereq.http.Uptier-Fetch; return (pipe); }
}
)vcl";

std::string RoutingVcl(const RenderSettings& settings) {
  if (!settings.uses_nginx()) {
    return Fill(kRequests, {{"declined", R"(Uptier-Declined = "1")"}}) +
           Fill(kOwnRouting, {{"edge_margin", Millis(kEdgeMargin)}});
  }
  // The router replaces this Host with the origin's own.
  const std::string host_header =
      settings.whole_sites() ? R"(set bereq.http.Host = "router.uptier";)" : "";
  std::string lookalikes;
  for (const string_view name : kRequestHeaderNames)
    absl::StrAppend(&lookalikes, "    unset bereq.http.Uptier_", name, ";\n");
  return Fill(kRequests, {{"declined", R"(X-Accel-Redirect = "@decline")"}}) +
         Fill(kThroughNginx, {{"host", settings.local.host},
                              {"port", absl::StrCat(settings.local.port)},
                              {"lookalikes", lookalikes},
                              {"host_header", host_header}});
}

}  // namespace

Rendering RenderVarnish(const View& view, const RenderSettings& settings, Warnings& warnings) {
  for (const SiteView& site : view.sites) {
    if (IsOutOfReach(site, settings))
      warnings.Skipped(
          "the plan", "site",
          site.hostname + " has an HTTPS origin, which takes cache = \"varnish+nginx\"");
  }
  const std::string subroutines =
      Fill(absl::StrCat(RoutingVcl(settings), settings.whole_sites() ? kSitesVcl : "",
                        kFinishedRequests),
           {{"mode", settings.mode}, {"whole_sites", settings.whole_sites() ? "true" : "false"}});
  return Rendering::Seal(
      {{"uptier.vcl", absl::StrCat(kVclPreamble, VarnishTables(view, settings), subroutines)}});
}

}  // namespace uptier::edge
