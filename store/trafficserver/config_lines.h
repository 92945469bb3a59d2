// Reads Traffic Server's configuration files as lines that know where they came from.

#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/format/text_stream.h"
#include "base/os/files.h"
#include "base/status.h"

namespace uptier {

struct ConfigLine {
  std::string where;  // "FILE:LINE".
  std::string text;
};

using ConfigLines = std::vector<ConfigLine>;

// The files that one file may lead to. The fuzzer's are in memory.
struct ConfigFiles {
  // Returns NotFound if there is no such file.
  std::function<absl::StatusOr<TextStream>(const Path&)> open;
  // Returns a folder's files in the order of their names, or none if the path is not a folder.
  std::function<std::vector<Path>(const Path&)> list;

  static ConfigFiles OnDisk();
};

absl::StatusOr<ConfigLines> ReadLines(TextStream& stream);

// Follows one file's includes, and reads each included file once.
class Includes {
 public:
  // Returns the names that a line includes, which for most lines are none.
  using Names = std::function<std::vector<std::string>(string_view line)>;

  Includes(const ConfigFiles& files, Names names) : files_(files), names_(std::move(names)) {}

  // Returns the lines of `stream`, with those of each included file in place of the line that
  // names it. A relative name is looked for beside the including file, and then in the working
  // folder.
  absl::StatusOr<ConfigLines> Expand(TextStream& stream);

 private:
  absl::Status Append(TextStream& stream, int depth);
  absl::Status Include(const Path& folder, const std::string& name, int depth);

  const ConfigFiles& files_;
  Names names_;
  std::set<Path> read_;
  ConfigLines lines_;
};

// Returns the words of `text`, which spaces and tabs separate.
std::vector<std::string> WordsOf(string_view text);

// Returns whether Traffic Server passes over a line of a .config file.
bool IsBlankOrComment(string_view line);

}  // namespace uptier
