#include "edge/render/purged_paths.h"

#include <algorithm>

namespace uptier::edge {

std::map<std::string, uint64_t> ByDecodedPath(const Purges& purges) {
  std::map<std::string, uint64_t> generations;
  for (const auto& [path, generation] : purges.urls) {
    if (const std::optional<std::string> decoded = DecodedPath(path))
      generations[*decoded] = std::max(generations[*decoded], generation);
  }
  return generations;
}

}  // namespace uptier::edge
