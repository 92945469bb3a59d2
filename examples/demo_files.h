// The synthetic example, as it is built into the binary.

#pragma once

#include <span>

#include "base/embedded_file.h"

namespace uptier {

// Returns the files, named by their paths under examples/.
std::span<const EmbeddedFile> DemoFiles();

}  // namespace uptier
