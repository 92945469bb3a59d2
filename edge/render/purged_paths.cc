#include "edge/render/purged_paths.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace uptier::edge {

std::optional<std::string> DecodedPath(string_view path) {
  std::string bytes;
  for (size_t i = 0; i < path.size(); ++i) {
    if (path[i] != '%') {
      bytes += path[i];
      continue;
    }
    const string_view hex = path.substr(i + 1, 2);
    if (std::ranges::count_if(hex, absl::ascii_isxdigit) != 2 || hex == "00") return std::nullopt;
    bytes += absl::HexStringToBytes(hex);
    i += 2;
  }

  std::vector<string_view> segments;
  bool is_folder = false;
  for (const string_view segment : absl::StrSplit(bytes, '/')) {
    is_folder = segment.empty() || segment == "." || segment == "..";
    if (!is_folder) segments.push_back(segment);
    if (segment == ".." && !segments.empty()) segments.pop_back();
  }
  if (is_folder) segments.emplace_back();
  return "/" + absl::StrJoin(segments, "/");
}

std::map<std::string, uint64_t> ByDecodedPath(const Purges& purges) {
  std::map<std::string, uint64_t> generations;
  for (const auto& [path, generation] : purges.urls) {
    if (const std::optional<std::string> decoded = DecodedPath(path))
      generations[*decoded] = std::max(generations[*decoded], generation);
  }
  return generations;
}

}  // namespace uptier::edge
