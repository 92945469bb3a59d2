// Looks through `nginx -T` for what is valid to nginx, but goes wrong with tiers.
//
// Directives are read with no regard to the block that they are in, so problems can be missed.

#pragma once

#include <string>

#include "edge/render/rendering.h"

namespace uptier::edge {

// Returns the warnings about `dump`, which is the output of `nginx -T`.
ConfigWarnings NginxConfigWarnings(string_view dump, const RenderSettings& settings);

// Returns why peers will not accept the certificate in the PEM `file` as `pop`'s. Returns "" if
// they will, or if the file cannot be read.
std::string CertificateWarning(const std::string& file, string_view pop);

}  // namespace uptier::edge
