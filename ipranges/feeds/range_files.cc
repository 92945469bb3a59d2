#include "ipranges/feeds/range_files.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"

namespace uptier {
namespace {

namespace fs = std::filesystem;

// Returns whether `path` is a file that people, editors or file managers leave beside the data.
bool IsClutter(const fs::path& path) {
  const std::string name = absl::AsciiStrToLower(path.filename().string());
  return absl::StartsWith(name, ".") || absl::StartsWith(name, "readme") ||
         absl::StrContains(name, "license") || absl::EndsWith(name, ".md") ||
         absl::EndsWith(name, "~") || name == "thumbs.db" || name == "desktop.ini";
}

absl::StatusOr<Feed> Read(const RangeFile& file, Warnings& warnings) {
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(file.path, kMaxFeedBytes));
  return ReadFeed(std::move(stream), file.vendor, warnings);
}

}  // namespace

RangeFile RangeFile::FromSpec(const std::string& spec) {
  const size_t equals = spec.find('=');
  if (std::error_code ignored;
      equals == std::string::npos || spec.find('/') < equals || fs::exists(spec, ignored)) {
    return {.path = spec};
  }
  return {.vendor = spec.substr(0, equals), .path = spec.substr(equals + 1)};
}

absl::StatusOr<std::vector<RangeFile>> ExpandRangeSpec(const std::string& spec) {
  const RangeFile named = RangeFile::FromSpec(spec);
  if (!named.vendor.empty()) RETURN_IF_ERROR(Annotate(CheckVendorName(named.vendor), spec));
  std::error_code error;
  if (!fs::is_directory(named.path, error)) return std::vector{named};

  std::vector<RangeFile> files;
  for (fs::directory_iterator entry(named.path, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (std::error_code ignored; !entry->is_directory(ignored) && !IsClutter(entry->path())) {
      files.push_back({named.vendor, entry->path()});
    }
  }
  if (error) return BadInput(named.path, ": cannot list it: ", error.message());
  if (files.empty()) return BadInput(named.path, ": the folder holds no range file");
  std::ranges::sort(files, {}, &RangeFile::path);
  return files;
}

absl::StatusOr<std::vector<Feed>> ReadRangeFiles(std::span<const std::string> specs,
                                                 Warnings& warnings) {
  std::vector<Feed> feeds;
  std::vector<std::string> problems;
  for (const std::string& spec : specs) {
    ASSIGN_OR_RETURN(const std::vector<RangeFile> files, ExpandRangeSpec(spec));
    for (const RangeFile& file : files) {
      if (absl::StatusOr<Feed> feed = Read(file, warnings); feed.ok()) {
        feeds.push_back(*std::move(feed));
      } else {
        problems.emplace_back(feed.status().message());
      }
    }
  }
  if (!problems.empty()) return BadInput(absl::StrJoin(problems, "\n"));
  return feeds;
}

}  // namespace uptier
