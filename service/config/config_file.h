// Reads and writes the service's configuration as TOML.

#pragma once

#include <string>

#include "service/config/config.h"

namespace uptier {

// Parses `text`, leaving paths as they are written. An unknown or ill-typed setting is an error,
// which gives `source` and the line.
absl::StatusOr<Config> ParseConfig(string_view source, string_view text);

// Reads the file at `path`, and resolves relative paths against that file's folder.
absl::StatusOr<Config> ReadConfig(const std::string& path);

// Returns text that ParseConfig reads back as `config`.
std::string FormatConfig(Config config);

}  // namespace uptier
