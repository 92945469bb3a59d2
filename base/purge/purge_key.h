// What a purge covers, as a 64-bit *key* that the service and the caches compute alike. A key takes
// the same room however long a URL is, and a collision can only purge too much. Keys are stored, so
// they must never change.
//
// A purge covers every spelling of its path. Two paths are the same if they are once decoded, as
// nginx's $uri is, since a cache key may hold either form.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace uptier {

// Returns `path` with its percent escapes decoded, or nullopt if one is malformed or stands for a
// zero byte.
std::optional<std::string> Unescaped(std::string_view path);

// Returns `path` with its escapes decoded, its slashes merged, and its "." and ".." segments
// resolved. Returns nullopt if an escape is malformed or stands for a zero byte.
//
//   DecodedPath("//a/./b/../%7Ec") == "/a/~c"
std::optional<std::string> DecodedPath(std::string_view path);

// Returns what URLs and prefixes are compared as: the hostname, and then the path, decoded if it
// can be. `hostname` must be in lower case, and `path` must have no query.
std::string ComparedUrl(std::string_view hostname, std::string_view path);

// Return the key of one ComparedUrl, and of all those that begin with `prefix`.
uint64_t UrlKey(std::string_view url);
uint64_t PrefixKey(std::string_view prefix);

// Returns the key of a tag, which is the same in any case.
uint64_t TagKey(std::string_view tag);

// The key that covers all of a site, under each of its names.
inline constexpr uint64_t kWholeSiteKey = 0;

}  // namespace uptier
