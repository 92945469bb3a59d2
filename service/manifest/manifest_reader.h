// Reads a manifest's TOML.

#pragma once

#include "base/format/text_stream.h"
#include "service/manifest/manifest.h"

namespace uptier {

// Returns the manifest, with each entry in its canonical form. Errors name their lines. Nothing is
// checked that needs the service, such as whether a PoP or a region exists.
absl::StatusOr<Manifest> ReadManifest(TextStream stream);

}  // namespace uptier
