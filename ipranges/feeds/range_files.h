// Reads the files that `--ranges` names.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "ipranges/feeds/feed.h"

namespace uptier {

struct RangeFile {
  std::string vendor;  // May be empty.
  std::string path;

  // Splits VENDOR=PATH. A path that merely has an equals sign in it stays whole.
  static RangeFile FromSpec(const std::string& spec);
  std::string ToSpec() const { return vendor.empty() ? path : vendor + "=" + path; }
};

// Returns the file that `spec` names or, if it names a folder, the range files in that folder.
absl::StatusOr<std::vector<RangeFile>> ExpandRangeSpec(const std::string& spec);

// Returns a Feed for each file. Each of `specs` is a file, VENDOR=FILE, or a folder of range files.
// The error names every bad file, one on each line.
absl::StatusOr<std::vector<Feed>> ReadRangeFiles(std::span<const std::string> specs,
                                                 Warnings& warnings);

}  // namespace uptier
