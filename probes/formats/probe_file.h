// Recorded probes: our own CSV, RIPE Atlas results and the output of fping, told apart by their
// content. docs/files.md describes them.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/format/text_stream.h"
#include "base/warnings.h"
#include "model/inventory.h"
#include "probes/sample_window.h"

namespace uptier {

inline constexpr size_t kMaxProbeFileBytes = size_t{8} << 30;

// Together, the first line of a file that the service recorded.
inline constexpr string_view kRecordingMark = "# uptier probes, format ";
inline constexpr string_view kRecordingFormat = "1";

using SampleSink = absl::FunctionRef<void(const Sample&, size_t line)>;

// A bad row is skipped with a counted warning, and a file with no usable row is an error.
absl::Status ForEachProbe(TextStream stream, const Inventory& pops, Warnings& warnings,
                          SampleSink take);

// The same, for a file or for each file in a folder.
absl::Status ForEachProbeIn(const std::string& path, const Inventory& pops, Warnings& warnings,
                            SampleSink take);

// Every sample of a file, or of each file in a folder, however old. Those of a stray clock are
// skipped with a warning.
absl::StatusOr<std::vector<Sample>> ReadAllSamples(const std::string& path, const Inventory& pops,
                                                   const WindowOptions& options,
                                                   Warnings& warnings);

// These add the samples to `window`, and give the time that the recording takes as now.
absl::StatusOr<absl::Time> ReadProbes(TextStream stream, const Inventory& pops,
                                      SampleWindow& window, Warnings& warnings);
absl::StatusOr<absl::Time> ReadProbesIn(const std::string& path, const Inventory& pops,
                                        SampleWindow& window, Warnings& warnings);

}  // namespace uptier
