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
)";

// The rest of this file is the same with the VMOD and without. It follows the routing, which
// defines uptier_from_client and uptier_from_peer.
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

sub uptier_restore_request {
    # Another Varnish has run your VCL on the request already, and with the client's own client.ip.
    # One in the other mode hashes differently, so its request is run again.
    unset req.http.Uptier-Cache;
    unset req.http.Uptier-Fetch;
    unset req.http.Uptier-Key;
    unset req.http.Uptier-Lookup;
    if (req.http.Uptier-Hop ~ "^[a-z]+(;[^ ]*)? lookup=(none|{mode}:)") {
        set req.http.Uptier-Fetch = req.http.Host + " " + req.url;
        set req.http.Uptier-Lookup = regsub(req.http.Uptier-Hop, "^[^ ]+ lookup=([^ ]+).*", "\1");
        # Varnish has added the peer.
        set req.http.X-Forwarded-For = regsub(req.http.X-Forwarded-For, "(, )?[^,]*$", "");
        if (req.http.X-Forwarded-For == "") { unset req.http.X-Forwarded-For; }
    } else {
        set req.http.X-Forwarded-For = req.http.Uptier-Client;
    }

    # The request as the client sent it.
    set req.http.Host = req.http.Uptier-Site;
    if (req.http.Uptier-Target) { set req.url = req.http.Uptier-Target; }
    set req.http.Uptier-Target = req.url;
}

sub vcl_hash {
    if (req.http.Uptier-Key == "added") { hash_data(regsub(req.http.Uptier-Lookup, ",.*", "")); }
    if (req.http.Uptier-Via && !req.http.Uptier-Fetch && (req.hash_always_miss || req.grace >= 0s)) {
        set req.http.Uptier-Lookup = "" + req.hash_always_miss + "," + req.grace;
    }
}

sub vcl_deliver { if (local.socket == "tier") { set resp.do_esi = false; } }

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

constexpr string_view kBesideNginx = R"vcl(
sub vcl_backend_response {
    # The gate would obey it.
    unset beresp.http.X-Accel-Redirect;
    # An nginx says so of a stale copy, since it gives no Age.
    if (bereq.http.Uptier-Site && beresp.http.X-Accel-Expires ~ "^(0|@1)$") { set beresp.ttl = 0s; }
}

sub vcl_deliver {
    if (local.socket != "tier" && req.http.Uptier-Site) { unset resp.http.X-Accel-Expires; }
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

// A node that has taken over an object asks its former holder for a fresh copy, and for nothing
// else.
constexpr string_view kFormerHolder = R"vcl(
sub uptier_has_no_copy { if (req.http.Uptier-Cached-Only) { return (synth(502, "No copy")); } }
sub vcl_hit { if (obj.ttl <= 0s) { call uptier_has_no_copy; } }
sub vcl_miss { call uptier_has_no_copy; }
sub vcl_pass { call uptier_has_no_copy; }
)vcl";

}  // namespace

Rendering RenderVarnish(const View& view, const RenderSettings& settings, Warnings& warnings) {
  for (const SiteView& site : view.sites) {
    if (IsOutOfReach(site, settings))
      warnings.Skipped(
          "the plan", "site",
          site.hostname + " has an HTTPS origin, which takes cache = \"varnish+nginx\"");
  }
  const std::string routing = view.has_module()
                                  ? VarnishModuleCalls(view.table_folder, settings)
                                  : VarnishTables(view, settings) + VarnishRouting(settings);
  const std::string shared =
      Fill(absl::StrCat(kRequests, settings.uses_nginx() ? kBesideNginx : "",
                        settings.whole_sites() ? kSitesVcl : "", kFinishedRequests,
                        view.has_module() ? kFormerHolder : ""),
           {{"mode", settings.mode}, {"whole_sites", settings.whole_sites() ? "true" : "false"}});
  return Rendering::Seal({{"uptier.vcl", absl::StrCat(kVclPreamble, routing, shared)}});
}

}  // namespace uptier::edge
