// The VCL that routes a request on a node with no VMOD, by the look-ups of varnish_tables.cc.

#include "edge/varnish/varnish.h"

namespace uptier::edge {
namespace {

constexpr string_view kRenderedRequests = R"vcl(
# Varnish refuses a subroutine that nothing calls.
sub vcl_recv { if (false) { call uptier_bypass; call uptier_decode_path; } }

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
    call uptier_restore_request;

    # It keeps the edge's generation, so that this tier never answers from before a purge that the
    # edge has seen.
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
}

sub vcl_deliver {
    unset resp.http.Uptier-Stamp;  # The VMOD may have stored the object.
    if (local.socket != "tier") { unset resp.http.Uptier-Answered; }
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
        # An edge with the VMOD has added it already.
        if (bereq.http.Via !~ "1[.]1 uptier$") { set bereq.http.Via = regsub(bereq.http.Via + ", 1.1 uptier", "^, ", ""); }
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

# The router had an answer that Varnish cannot read, so the fault is the origin's.
sub vcl_backend_error { if (bereq.http.Uptier-Site) { set beresp.http.Uptier-Answered = "1"; } }

sub vcl_deliver {
    if (local.socket == "tier") {
        set resp.http.Uptier-Cache-Status = "FRESH";
        if (obj.hits > 0 && obj.ttl <= 0s) { set resp.http.Uptier-Cache-Status = "STALE"; }
    }
}
)vcl";

}  // namespace

std::string VarnishRouting(const RenderSettings& settings) {
  if (!settings.uses_nginx()) {
    return Fill(kRenderedRequests, {{"declined", R"(Uptier-Declined = "1")"}}) +
           Fill(kOwnRouting, {{"edge_margin", Millis(kEdgeMargin)}});
  }
  // The router replaces this Host with the origin's own.
  const std::string host_header =
      settings.whole_sites() ? R"(set bereq.http.Host = "router.uptier";)" : "";
  std::string lookalikes;
  for (const string_view name : kRequestHeaderNames)
    absl::StrAppend(&lookalikes, "    unset bereq.http.Uptier_", name, ";\n");
  return Fill(kRenderedRequests, {{"declined", R"(X-Accel-Redirect = "@decline")"}}) +
         Fill(kThroughNginx, {{"host", settings.local.host},
                              {"port", absl::StrCat(settings.local.port)},
                              {"lookalikes", lookalikes},
                              {"host_header", host_header}});
}

}  // namespace uptier::edge
