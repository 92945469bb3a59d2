#include "store/trafficserver/config_lines.h"

#include <algorithm>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr size_t kMaxConfigBytes = size_t{64} << 20;
constexpr int kMaxIncludeDepth = 16;

absl::StatusOr<TextStream> OpenRegularFile(const Path& path) {
  std::error_code ignored;
  if (!Exists(path)) return absl::NotFoundError(Quote(path.string()) + " does not exist");
  // A pipe or a device might never end.
  if (!std::filesystem::is_regular_file(path, ignored))
    return BadInput(Quote(path.string()), " is not a file");
  return TextStream::Open(path == "-" ? "./-" : path.string(), kMaxConfigBytes);
}

std::vector<Path> ListFolder(const Path& path) {
  std::error_code ignored;
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, ignored)) {
    if (entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

ConfigFiles ConfigFiles::OnDisk() { return {OpenRegularFile, ListFolder}; }

absl::StatusOr<ConfigLines> ReadLines(TextStream& stream) {
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  ConfigLines lines;
  for (const string_view line : absl::StrSplit(text, absl::StrContains(text, '\n') ? '\n' : '\r')) {
    lines.push_back({absl::StrCat(stream.name(), ":", lines.size() + 1),
                     std::string(absl::StripTrailingAsciiWhitespace(line))});
  }
  if (lines.size() > 1 && lines.back().text.empty()) lines.pop_back();
  return lines;
}

absl::StatusOr<ConfigLines> Includes::Expand(TextStream& stream) {
  read_ = {Path(stream.name()).lexically_normal()};
  lines_.clear();
  RETURN_IF_ERROR(Append(stream, 0));
  return std::move(lines_);
}

absl::Status Includes::Append(TextStream& stream, int depth) {
  if (depth > kMaxIncludeDepth) return BadInput("includes are nested too deeply");
  ASSIGN_OR_RETURN(ConfigLines lines, ReadLines(stream));
  for (ConfigLine& line : lines) {
    const std::vector<std::string> names = names_(line.text);
    for (const std::string& name : names)
      RETURN_IF_ERROR(
          Annotate(Include(Path(stream.name()).parent_path(), name, depth), line.where));
    if (names.empty()) lines_.push_back(std::move(line));
  }
  return absl::OkStatus();
}

absl::Status Includes::Include(const Path& folder, const std::string& name, int depth) {
  std::vector<Path> paths = files_.list(folder / name);
  if (paths.empty()) paths = {folder / name};
  for (const Path& path : paths) {
    absl::StatusOr<TextStream> stream = files_.open(path);
    if (absl::IsNotFound(stream.status())) {
      if (auto other = files_.open(name); other.ok()) stream = std::move(other);
    }
    if (!stream.ok()) return BadInput("cannot include a file: ", stream.status().message());
    if (read_.insert(Path(stream->name()).lexically_normal()).second)
      RETURN_IF_ERROR(Append(*stream, depth + 1));
  }
  return absl::OkStatus();
}

std::vector<std::string> WordsOf(string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

bool IsBlankOrComment(string_view line) {
  line = Trim(line);
  return line.empty() || line.front() == '#';
}

}  // namespace uptier
