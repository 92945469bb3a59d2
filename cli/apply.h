// `uptier apply` and `uptier export`: origins, hints, nodes, pins and drains as one file.

#pragma once

#include "cli/command.h"

namespace uptier {

Command ApplyCommand();
Command ExportCommand();

// Returns whether `status` is that of a dry run which found changes to make.
bool IsDrift(const absl::Status& status);

}  // namespace uptier
