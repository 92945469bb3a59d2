// The dashboard, as it is built into the binary.

#pragma once

#include <span>

#include "base/embedded_file.h"

namespace uptier {

std::span<const EmbeddedFile> WebFiles();

}  // namespace uptier
