// Renders a view for nginx.
//
// The block that caches, the operator's or ours, is left with one thing to do on a miss: pass it to
// the *router*, a server on loopback that caches nothing. That tries the upper tiers and then the
// origin. A peer's request arrives at the *gate*, which checks who sent it and passes it to the
// same block that clients reach, marked so that its miss goes to the origin.
//
//   client ─► cache ─► router ══ TLS ══► gate ─► cache ─► router ─► origin
//
// So failover, TLS and trust are written once for any number of sites, and none of it mixes with
// the operator's own error pages and headers.

#pragma once

#include <array>
#include <string>

#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// http.conf, then route.conf and headers.conf, which never change.
Rendering RenderNginx(const View& view, const RenderSettings& settings);

// The parts of http.conf.

// In nginx_tables.cc: the upstreams and maps that hold the plan.
std::string NginxTables(const View& view, const RenderSettings& settings);

// Writes checked text as the quoted keys of one map. A key that is too long for nginx's default
// hash sizes, or one of very many that hash alike, would fail the whole configuration. Those become
// patterns.
class NginxKeys {
 public:
  std::string operator()(string_view lower_case_text);

 private:
  std::array<size_t, 512>
      bytes_{};  // For each bucket of the smallest table that nginx settles for.
};

// In nginx_servers.cc.
std::string NginxRouter(const View& view, const RenderSettings& settings);
std::string NginxGate(const View& view, const RenderSettings& settings);

}  // namespace uptier::edge
