// Renders a view for Varnish.
//
// Its subroutines run ahead of the operator's own of the same names, and leave a request for a
// hostname that is not registered as it is. A peer is told from a client by its listener, which is
// named `tier`. Beside nginx, Varnish only caches, and the router and gate of nginx.h do the rest.

#pragma once

#include <string>

#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// uptier.vcl. By itself Varnish cannot reach an HTTPS origin, so it leaves the routing of those to
// the operator's VCL, with a warning.
Rendering RenderVarnish(const View& view, const RenderSettings& settings, Warnings& warnings);

inline bool IsOutOfReach(const SiteView& site, const RenderSettings& settings) {
  return site.https() && !settings.uses_nginx();
}

// In varnish_tables.cc: the backends, directors and look-ups that hold the plan.
std::string VarnishTables(const View& view, const RenderSettings& settings);

}  // namespace uptier::edge
