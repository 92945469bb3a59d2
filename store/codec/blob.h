// The stored form of a large value.

#pragma once

#include <string>
#include <vector>

namespace uptier {

// A large value as a list of parts. There is at least one part, and each is a few megabytes at
// most.
using Blob = std::vector<std::string>;

}  // namespace uptier
