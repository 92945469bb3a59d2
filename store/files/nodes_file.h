// The CSV format of the fleet's nodes. docs/files.md describes it.

#pragma once

#include "base/format/text_stream.h"
#include "model/deployment.h"

namespace uptier {

// Returns the file's nodes. Any bad row is an error.
absl::StatusOr<Nodes> ReadNodes(TextStream stream, const Inventory& pops);

}  // namespace uptier
