// Operations on the URLs of feeds, which are parsed as libcurl parses them.

#pragma once

#include <string>

namespace uptier {

// Returns `link` resolved against `base`, as a browser would resolve it, or "" if the result is not
// an HTTP(S) URL.
std::string ResolveUrl(const std::string& base, const std::string& link);

// Returns the host with no brackets, or "" if `url` is not a URL.
std::string HostOfUrl(const std::string& url);

// Returns `url` with no user, password or query, any of which may be a secret.
std::string PrintableUrl(const std::string& url);

}  // namespace uptier
