// Reads *recordings*, which are files of probes: uptier's own CSV, results of RIPE Atlas and
// Prometheus, and the output of fping and ping, told apart by their content. docs/files.md
// describes them.
//
//   SampleWindow window;
//   ASSIGN_OR_RETURN(const absl::Time now, ReadProbesIn(path, pops, window, warnings));
//   const Aggregate probes = window.Summarize(now);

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

// A file that the service recorded begins with kRecordingMark, followed by kRecordingFormat.
inline constexpr string_view kRecordingMark = "# uptier probes, format ";
inline constexpr string_view kRecordingFormat = "1";

using SampleSink = absl::FunctionRef<void(const Sample&, size_t line)>;

// Calls `take` on each sample in `stream`. A bad row or value is skipped with a counted warning,
// and a file with no usable row is an error.
absl::Status ForEachProbe(TextStream stream, const Inventory& pops, Warnings& warnings,
                          SampleSink take);

// Like ForEachProbe, for the file at `path`, or for each file in the folder there.
absl::Status ForEachProbeIn(const std::string& path, const Inventory& pops, Warnings& warnings,
                            SampleSink take);

// Returns every sample of a file, or of each file in a folder, however old. Strays (see
// recording_clock.h) are skipped with a warning.
absl::StatusOr<std::vector<Sample>> ReadAllSamples(const std::string& path, const Inventory& pops,
                                                   const WindowOptions& options,
                                                   Warnings& warnings);

// Adds the samples in `stream` to `window`, and returns the time that the recording takes as now.
absl::StatusOr<absl::Time> ReadProbes(TextStream stream, const Inventory& pops,
                                      SampleWindow& window, Warnings& warnings);
// Like ReadProbes, for the file at `path`, or for each file in the folder there.
absl::StatusOr<absl::Time> ReadProbesIn(const std::string& path, const Inventory& pops,
                                        SampleWindow& window, Warnings& warnings);

}  // namespace uptier
