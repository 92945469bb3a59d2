// Looks through `nginx -T` for what is valid to nginx, but goes wrong with tiers.
//
// It reads directives with no regard to the block that they are in, so it can miss things.

#pragma once

#include <string>

#include "edge/render/rendering.h"

namespace uptier::edge {

ConfigWarnings NginxConfigWarnings(string_view dump, const RenderSettings& settings);

// "" if the PEM file's certificate is one that peers will take for that PoP's.
std::string CertificateWarning(const std::string& file, string_view pop);

}  // namespace uptier::edge
