// Renders a view for nginx.
//
// The server block that caches, the operator's or ours, has one thing to do on a miss: pass it to
// the *router*, a server on loopback that caches nothing. The router tries the upper tiers and then
// the origin. A peer's request arrives at the *gate*, a server that checks who sent it and passes
// it to the same block that clients reach, marked so that its miss goes to the origin.
//
//   client ─► cache ─► router ══ TLS ══► gate ─► cache ─► router ─► origin
//
// Failover, TLS and trust are thus written once for any number of sites, and none of it mixes with
// the operator's own error pages and headers.
//
// What must not pass through the upper tier's cache is *relayed*: the gate hands it to the router.
// docs/tier-protocol.md lists the headers that these servers exchange.
//
// With uptier's module a miss needs no router, and the gate hands a request over within the
// process.

#pragma once

#include <string>

#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// Returns http.conf, followed by route.conf, headers.conf and reply.conf, which never change.
Rendering RenderNginx(const View& view, const RenderSettings& settings);

// The path on the version listener that is served through the cache zone named in a Zone header.
inline constexpr string_view kCacheCheckPath = "/cache";

// How the version listener's line begins that has the module's plan version.
inline constexpr string_view kTableVersionPrefix = "uptier_table ";

// The functions below render the parts of http.conf. Each is defined in the file of its name.

// Returns the files for an nginx that has uptier's module, which do not depend on the plan.
Rendering NginxModule(const View& view, const RenderSettings& settings);
// Returns the upstreams and maps that hold the plan, but for its purges.
std::string NginxTables(const View& view, const RenderSettings& settings);
// Returns the maps that give a request its generation, as $uptier_own_purge.
std::string NginxPurges(const View& view);
// Return the router's and the gate's server blocks, with their maps. A node that is not enrolled
// has no gate.
std::string NginxRouter(const View& view, const RenderSettings& settings);
std::string NginxGate(const View& view, const RenderSettings& settings);
// Returns the server block of sites mode.
std::string NginxSites(const View& view, const RenderSettings& settings);

}  // namespace uptier::edge
