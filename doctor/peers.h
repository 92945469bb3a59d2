// Tries each node's tier port from this node, as its cache would.

#pragma once

#include "doctor/context.h"
#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::doctor {

// `fleet` is what ReadFleet returns. No site is named, so no origin is asked.
void CheckPeers(const edge::View& fleet, const edge::RenderSettings& settings,
                const Context& context, Findings& findings);

}  // namespace uptier::doctor
