// The CSV format of named origins. docs/files.md describes it.

#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/format/text_stream.h"
#include "model/registration.h"

namespace uptier {

inline constexpr size_t kMaxOriginsFileBytes = size_t{256} << 20;

// By hostname. Any bad row is an error, as is one that `check` refuses.
absl::StatusOr<std::vector<Registration>> ReadOrigins(
    TextStream stream, const Catalogue& catalogue,
    absl::FunctionRef<absl::Status(const Registration&)> check = [](const Registration&) {
      return absl::OkStatus();
    });

// The header, and one row for each member, as ReadOrigins reads them.
std::vector<string_view> OriginsFileHeader();
std::vector<std::vector<std::string>> OriginsFileRows(const Registration& registration);

}  // namespace uptier
