// The CSV format of named origins. docs/files.md describes it.

#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/format/text_stream.h"
#include "model/registration.h"

namespace uptier {

inline constexpr size_t kMaxOriginsFileBytes = size_t{256} << 20;

// Returns the file's registrations, sorted by hostname. Any bad row is an error, as is a
// registration that `check` refuses.
absl::StatusOr<std::vector<Registration>> ReadOrigins(
    TextStream stream, const Catalogue& catalogue,
    absl::FunctionRef<absl::Status(const Registration&)> check = [](const Registration&) {
      return absl::OkStatus();
    });

// Return the file's header, and a registration's rows (one for each member), in the form that
// ReadOrigins reads.
std::vector<string_view> OriginsFileHeader();
std::vector<std::vector<std::string>> OriginsFileRows(const Registration& registration);

}  // namespace uptier
