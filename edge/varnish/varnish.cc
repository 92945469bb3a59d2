#include "edge/varnish/varnish.h"

namespace uptier::edge {
namespace {

constexpr string_view kVclPreamble =
    R"(# Written by uptier. Include it after your own backends, and before your own subroutines.

import directors;
import std;

# The agent finds the running version in the list of backends. Nothing is sent to this one.
backend uptier_version_{version} { .host = "127.0.0.1"; .port = "1"; }
sub vcl_init { if (false) { std.log(uptier_version_{version}); } }

# Varnish refuses a subroutine that nothing calls.
sub vcl_recv { if (false) { call uptier_bypass; } }
)";

constexpr string_view kRequests = R"(
sub vcl_recv {
    if (local.socket == "tier" && req.restarts == 0 && req.esi_level == 0) {
        call uptier_from_peer;
    } else {
        call uptier_from_client;
    }
}

sub uptier_from_client {
    unset req.http.Uptier-Bypass;
    unset req.http.Uptier-Generation;
    unset req.http.Uptier-Via;
    unset req.http.Uptier-Pop;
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
    } else if (req.http.CDN-Loop ~ "uptier.*uptier") {
        return (synth(508, "The origin leads back to this CDN"));
    }
}

sub uptier_bypass {
    call uptier_no_tiers;
    set req.http.Uptier-Bypass = "1";
}

sub uptier_no_tiers {
    unset req.http.Uptier-Via;
    set req.http.Uptier-Hop = "peer";
}

sub uptier_from_peer {
    if (remote.ip !~ uptier_peers) { return (synth(403, "Not a peer")); }
    if (!req.http.Uptier-Site) { return (synth(200, "Ready")); }

    # The request as the client sent it. It keeps the edge's generation, so that this tier never
    # answers from before a purge that the edge has seen.
    set req.http.Host = req.http.Uptier-Site;
    set req.url = req.http.Uptier-Target;
    set req.http.X-Forwarded-For = req.http.Uptier-Client;
    set req.http.Uptier-Via = "";
    set req.http.Uptier-Edge-Terms = req.http.Uptier-Terms;
    set req.http.Uptier-Edge-Generation = req.http.Uptier-Generation;
    set req.http.Uptier-Generation = "";
    call uptier_find_site;
    # With both another origin and another generation than the edge, it would mix up old and new.
    if (!req.http.Uptier-Site || (req.http.Uptier-Terms != req.http.Uptier-Edge-Terms &&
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
}

sub vcl_deliver {
    if (local.socket == "tier") { set resp.do_esi = false; }
}

sub vcl_synth {
    if (local.socket == "tier" && (resp.reason == "Not a peer" || resp.reason == "Not known here yet")) {
        set resp.http.{declined};
    }
}

sub vcl_pipe {
    if (bereq.http.Uptier-Site) { call uptier_to_origin; }
}
)";

constexpr string_view kOwnRouting = R"(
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

# Each attempt takes the next PoP off Uptier-Via. What cannot be cached goes straight to the origin.
sub vcl_backend_fetch {
    if (bereq.http.Uptier-Site) {
        unset bereq.http.Uptier-Pop;
        if (bereq.http.Uptier-Via ~ "." && !bereq.uncacheable && bereq.method == "GET") {
            set bereq.http.Uptier-Pop = regsub(bereq.http.Uptier-Via, " .*", "");
            set bereq.http.Uptier-Via = regsub(bereq.http.Uptier-Via, "^[^ ]* ?", "");
            call uptier_next_hop;
            if (bereq.backend == uptier_self) { unset bereq.http.Uptier-Pop; }
        }
        if (!bereq.http.Uptier-Pop) { call uptier_to_origin; }
    }
}

sub uptier_to_origin {
    if (bereq.http.Uptier-Hop) {
        set bereq.http.CDN-Loop = regsub(bereq.http.CDN-Loop + ", uptier", "^, ", "");
        unset bereq.http.Uptier-Attempt;
    }
    call uptier_find_origin;
    unset bereq.http.Uptier-Bypass;
    unset bereq.http.Uptier-Via;
    unset bereq.http.Uptier-Target;
    unset bereq.http.Uptier-Client;
    unset bereq.http.Uptier-Scheme;
    unset bereq.http.Uptier-Generation;
    unset bereq.http.Uptier-Terms;
    unset bereq.http.Uptier-Hop;
    # Varnish sends a request again if a kept connection fails, even a write, so none is kept.
    if (!bereq.http.Upgrade) { set bereq.http.Connection = "close"; }
}

# A peer's error page is an answer, and is passed on. Only a peer that gives none is a failure.
sub vcl_backend_response {
    if (bereq.http.Uptier-Pop && beresp.http.Uptier-Declined) { return (retry); }
    unset beresp.http.Uptier-Declined;
}

sub vcl_backend_error {
    if (bereq.http.Uptier-Pop) { return (retry); }
    # Another member of a pool may do, for a read that did not wait out its time.
    if (bereq.http.Uptier-Site && bereq.http.Uptier-Attempt == "0" && bereq.method == "GET" &&
        now - bereq.time < {origin_timeout}) {
        set bereq.http.Uptier-Attempt = "1";
        return (retry);
    }
}
)";

constexpr string_view kThroughNginx = R"(
backend uptier_router {
    .host = "{host}";
    .port = "{port}";
    .first_byte_timeout = 1h;  # The router has the time-outs.
    .between_bytes_timeout = 1h;
}

# Two nodes on different plans may each hold an object while asking the other for it, and Varnish's
# waiting list has no time-out.
sub uptier_avoid_deadlock {
    if (req.http.Uptier-Via == "elsewhere") { set req.hash_ignore_busy = true; }
}

sub vcl_backend_fetch {
    if (bereq.http.Uptier-Site) {
        if (bereq.uncacheable) { set bereq.http.Uptier-Hop = "peer"; }
        call uptier_to_origin;
    }
}

# The gate would obey it.
sub vcl_backend_response { unset beresp.http.X-Accel-Redirect; }

sub uptier_to_origin {
    set bereq.backend = uptier_router;
    unset bereq.http.Uptier-Bypass;
    unset bereq.http.Uptier-Via;
    {host_header}
    # Varnish sends a request again if a kept connection fails, even a write, so none is kept.
    if (!bereq.http.Upgrade) { set bereq.http.Connection = "close"; }
}
)";

constexpr string_view kSitesVcl = R"(
# The sites. What this leaves undecided goes to your own VCL, and then to the built-in one.
sub vcl_recv {
    if (req.http.Uptier-Site) {
        set req.http.Host = req.http.Uptier-Site;
        set req.http.X-Forwarded-For = req.http.Uptier-Client;
        set req.http.X-Real-IP = req.http.Uptier-Client;
        set req.http.X-Forwarded-Proto = req.http.Uptier-Scheme;
        set req.http.X-Forwarded-Host = req.http.Uptier-Site;
        unset req.http.Forwarded;
        if (req.http.Upgrade) { return (pipe); }
        if (req.http.Uptier-Bypass) { return (pass); }
    }
}

sub vcl_hash {
    if (req.http.Uptier-Site) { hash_data(req.http.Uptier-Scheme); }
}

sub vcl_pipe {
    if (req.http.Uptier-Site && req.http.Upgrade) {
        set bereq.http.Upgrade = req.http.Upgrade;
        set bereq.http.Connection = "upgrade";
    }
}
)";

}  // namespace

Rendering RenderVarnish(const View& view, const RenderSettings& settings, Warnings& warnings) {
  std::string text(kVclPreamble);
  if (settings.uses_nginx()) {
    // The router replaces this Host with the origin's own.
    const std::string host_header =
        settings.whole_sites() ? R"(set bereq.http.Host = "router.uptier";)" : "";
    absl::StrAppend(&text, VarnishTables(view, settings),
                    Fill(kRequests, {{"declined", R"(X-Accel-Redirect = "@decline")"}}),
                    Fill(kThroughNginx, {{"host", settings.local.host},
                                         {"port", absl::StrCat(settings.local.port)},
                                         {"host_header", host_header}}));
  } else {
    absl::StrAppend(&text, VarnishTables(view, settings),
                    Fill(kRequests, {{"declined", R"(Uptier-Declined = "1")"}}),
                    Fill(kOwnRouting, {{"origin_timeout", Millis(settings.origin_timeout)}}));
  }
  if (settings.whole_sites()) absl::StrAppend(&text, kSitesVcl);
  for (const SiteView& site : view.sites) {
    if (IsOutOfReach(site, settings))
      warnings.Skipped(
          "the plan", "site",
          site.hostname + " has an HTTPS origin, which takes cache = \"varnish+nginx\"");
  }
  return Rendering::Seal({{"uptier.vcl", std::move(text)}});
}

}  // namespace uptier::edge
