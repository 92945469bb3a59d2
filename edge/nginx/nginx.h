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

#pragma once

#include <array>
#include <string>

#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// Returns http.conf, followed by route.conf and headers.conf. The last two never change.
Rendering RenderNginx(const View& view, const RenderSettings& settings);

// The functions below render the parts of http.conf.

// Returns the upstreams and maps that hold the plan. Defined in nginx_tables.cc.
std::string NginxTables(const View& view, const RenderSettings& settings);

// Writes checked text as the quoted keys of one map. A key that is too long for nginx's default
// hash sizes, or one of very many that hash alike, would fail the whole configuration. Such keys
// are written as regular expressions.
class NginxKeys {
 public:
  std::string operator()(string_view lower_case_text);

 private:
  // The bytes used in each bucket of the smallest hash table that nginx settles for.
  std::array<size_t, 512> bytes_{};
};

// Return the router's and the gate's server blocks, with their maps. A node that is not enrolled
// has no gate. Defined in nginx_servers.cc.
std::string NginxRouter(const View& view, const RenderSettings& settings);
std::string NginxGate(const View& view, const RenderSettings& settings);

}  // namespace uptier::edge
