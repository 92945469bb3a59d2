// Looks through `nginx -T` for what is valid to nginx, but goes wrong with tiers.

#pragma once

#include <vector>

#include "edge/nginx/config_tree.h"
#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// Returns the likely mistakes in `config`, for a node that carries out `view`. Each kind of mistake
// is reported once, with the first place that has it.
ConfigWarnings NginxConfigWarnings(const NginxConfig& config, const View& view,
                                   const RenderSettings& settings);

// Returns whether the block passes requests to the router.
bool IsRouted(const Directive& block);

// Returns the directives that run for a location before it passes a request on: its server's, its
// own, and those in their `if` blocks.
std::vector<const Directive*> ScriptOf(const Scope& location);

// Returns whether `script` sets `variable`, which is written with its dollar.
bool Sets(const std::vector<const Directive*>& script, string_view variable);

}  // namespace uptier::edge
