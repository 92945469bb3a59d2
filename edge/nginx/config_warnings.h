// Looks through `nginx -T` for what is valid to nginx, but goes wrong with tiers.

#pragma once

#include <string>

#include "edge/nginx/config_tree.h"
#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// Returns the likely mistakes in `config`, for a node that carries out `view`. Each kind of mistake
// is reported once, with the first place that has it.
ConfigWarnings NginxConfigWarnings(const NginxConfig& config, const View& view,
                                   const RenderSettings& settings);

std::string CertificateWarning(const std::string& file, string_view pop);

}  // namespace uptier::edge
