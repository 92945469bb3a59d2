// A purge covers every spelling of its path. Two paths are the same if they are once decoded, as
// nginx's $uri is, since a cache key may hold either form.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/named_origin.h"

namespace uptier::edge {

// Returns `path` with its escapes decoded, its slashes merged, and its "." and ".." segments
// resolved. Returns nullopt if an escape is malformed or stands for a zero byte.
//
//   DecodedPath("//a/./b/../%7Ec") == "/a/~c"
std::optional<std::string> DecodedPath(string_view path);

// Returns the newest generation of each purged URL, by its decoded path. A URL that has none is
// left out.
std::map<std::string, uint64_t> ByDecodedPath(const Purges& purges);

}  // namespace uptier::edge
