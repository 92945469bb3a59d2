// The VCL that calls the VMOD. vmod/uptier.vcc describes each method.

#include "edge/varnish/varnish.h"

namespace uptier::edge {
namespace {

constexpr string_view kModuleCalls = R"vcl(
import uptier;

sub vcl_init {
    new uptier_node = uptier.node(
        state = """{state}""",
        bind_address = "{bind_address}",
        connect_timeout = {connect_timeout},
        origin_timeout = {origin_timeout},
        whole_sites = {whole_sites},
        tier_tls = {tier_tls},
        cache_status = {cache_status},
        router = "{router}");
}

sub uptier_from_client {
    if (!uptier_node.admits_client()) { call uptier_refuse; }
}

sub uptier_from_peer {
    if (!uptier_node.trusts(remote.ip)) { return (synth(403, "Not a peer")); }
    if (!req.http.Uptier-Site) { return (synth(200, "Ready")); }
    if (!uptier_node.admits_peer()) { call uptier_refuse; }
    # Any kind of edge has finished a request that it has relayed.
    if (req.http.Uptier-Hop ~ "^relay") {
        set req.http.Uptier-Hop = regsub(req.http.Uptier-Hop, " lookup=[^ ]*", " lookup=none");
    }
    call uptier_restore_request;
}

sub uptier_refuse {
    if (uptier_node.refusal() == 502) { return (synth(502, "Not known here yet")); }
    if (uptier_node.refusal() == 508) { return (synth(508, "The origin leads back to this CDN")); }
    return (synth(uptier_node.refusal()));
}

sub vcl_hash { uptier_node.hash(); }
sub vcl_miss { uptier_node.miss(); }

# If a soft-purged object cannot be revalidated, the request is looked up once more, and gets it.
sub vcl_recv { if (req.restarts > 0 && uptier_node.resumes()) { return (hash); } }

sub vcl_deliver {
    if (uptier_node.falls_back()) { return (restart); }
    uptier_node.deliver();
}

sub vcl_synth {
    if (uptier_node.falls_back()) { return (restart); }
    uptier_node.synth();
}

sub vcl_backend_fetch {
    if (bereq.http.Uptier-Site) {
        uptier_node.begin_fetch();
        set bereq.backend = uptier_node.backend();
        # After a retry it is described already.
        if (bereq.http.Uptier-Via && !bereq.uncacheable && bereq.http.Uptier-Lookup !~ ":") {
            call uptier_describe_lookup;
        }
        call uptier_restore_fetch;
        if (bereq.http.Uptier-Fetch) { unset bereq.http.Uptier-Fetch; return (fetch); }
    } else if (bereq.http.Uptier-Unrouted) {
        uptier_node.begin_fetch();
    }
}

sub vcl_pipe {
    if (bereq.http.Uptier-Site) {
        set bereq.backend = uptier_node.backend();
        call uptier_restore_fetch;
    } else {
        unset bereq.http.Uptier-Target;
        unset bereq.http.Uptier-Unrouted;
    }
}

sub vcl_backend_response {
    uptier_node.stamp();
    # As in the built-in VCL, requests do not wait for each other until a reply can be stored.
    if (uptier_node.is_peers_stale_copy() && !bereq.uncacheable) {
        set beresp.ttl = 120s;
        set beresp.uncacheable = true;
    }
}

sub vcl_backend_error { uptier_node.stamp(); }
)vcl";

}  // namespace

std::string VarnishModuleCalls(const std::string& table_folder, const RenderSettings& settings) {
  return Fill(kModuleCalls, {{"state", table_folder},
                             {"bind_address", settings.bind_address},
                             {"connect_timeout", Millis(settings.tier_connect_timeout)},
                             {"origin_timeout", Millis(settings.origin_timeout)},
                             {"whole_sites", settings.whole_sites() ? "true" : "false"},
                             {"tier_tls", settings.tier_tls() ? "true" : "false"},
                             {"cache_status", settings.cache_status ? "true" : "false"},
                             {"router", settings.uses_nginx() ? settings.local.ToString() : ""}});
}

}  // namespace uptier::edge
