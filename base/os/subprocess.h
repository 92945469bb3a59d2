// Runs other programs, with no shell between.

#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/status.h"

namespace uptier {

using CommandLine = std::vector<std::string>;

// Runs `command`, and returns what it printed on standard output. If it fails, the error names the
// command and ends with the last of what it printed. If it outlasts `timeout`, it is killed and the
// error is DeadlineExceeded.
absl::StatusOr<std::string> RunProgram(const CommandLine& command, absl::Duration timeout);

}  // namespace uptier
