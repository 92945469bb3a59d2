// The stored form of a large value.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/ip.h"

namespace uptier {

// A large value as a list of parts. There is at least one part, and each is a few megabytes at
// most.
using Blob = std::vector<std::string>;

// A value that grows with the number of addresses is stored as *layers*. Each is a blob with some
// of the addresses, and replaces what earlier layers have for them. A value is thus never in memory
// twice, and a round stores only the addresses that it has changed.
using LayerSink = absl::FunctionRef<absl::Status(Blob)>;
// Passes each layer of a value to the sink, the oldest first.
using LayerSource = absl::FunctionRef<absl::Status(LayerSink)>;

// The addresses to write, sorted, or nullopt for all. One that the value lacks is written as gone.
using AddressFilter = std::optional<std::vector<IpAddress>>;

}  // namespace uptier
