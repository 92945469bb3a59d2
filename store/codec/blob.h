// The stored form of a large value.

#pragma once

#include <string>
#include <vector>

namespace uptier {

// Never empty. Parts are a few megabytes at most.
using Blob = std::vector<std::string>;

}  // namespace uptier
