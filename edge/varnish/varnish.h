// Renders a view for Varnish.
//
// The rendered subroutines run ahead of the operator's own of the same names, and leave a request
// for a hostname that is not registered as it is. A peer is told from a client by its listener,
// which is named `tier`. Beside nginx, Varnish only caches, and the router and gate of
// edge/nginx/nginx.h do the rest. With the VMOD in vmod/, Varnish routes and nginx only adds TLS.

#pragma once

#include <string>

#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// Returns uptier.vcl. By itself Varnish cannot reach an HTTPS origin, so the routing of such a site
// is left to the operator's VCL, with a warning.
Rendering RenderVarnish(const View& view, const RenderSettings& settings, Warnings& warnings);

// Returns true if the site's origin needs TLS, and there is no nginx to provide it.
inline bool IsOutOfReach(const SiteView& site, const RenderSettings& settings) {
  return site.https() && !settings.uses_nginx();
}

// The parts of uptier.vcl that route. With no VMOD they are the backends, directors and look-ups
// that hold the plan, and the subroutines that use those.
std::string VarnishTables(const View& view, const RenderSettings& settings);
std::string VarnishRouting(const RenderSettings& settings);
// With the VMOD they are its calls, which do not depend on the plan.
std::string VarnishModuleCalls(const std::string& table_folder, const RenderSettings& settings);

// The VMOD's backend. Varnish lists it as sick while it has no good table.
inline constexpr string_view kModuleBackend = "uptier_node";

}  // namespace uptier::edge
