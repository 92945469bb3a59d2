// The CSV format of origins' weights. docs/files.md describes it.

#pragma once

#include "base/format/text_stream.h"
#include "base/warnings.h"
#include "model/weights.h"

namespace uptier {

// Returns the file's weights. Any bad row is an error, as is an origin that is given twice.
absl::StatusOr<Weights> ReadWeights(TextStream stream, Warnings& warnings);

}  // namespace uptier
