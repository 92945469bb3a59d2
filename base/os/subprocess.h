// Runs other programs, with no shell between.

#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/status.h"

namespace uptier {

using CommandLine = std::vector<std::string>;

// Gives what the program printed on standard output. If it fails, or outlasts `timeout` and is
// killed, the error names the command and ends with the last of what it printed.
absl::StatusOr<std::string> RunProgram(const CommandLine& command, absl::Duration timeout);

}  // namespace uptier
