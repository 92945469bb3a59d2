// URLs of feeds, as libcurl reads them.

#pragma once

#include <string>

namespace uptier {

// Resolves `link` against `base`, as a browser does. "" if the result is not an HTTP(S) URL.
std::string ResolveUrl(const std::string& base, const std::string& link);

// With no brackets. "" if it is not a URL.
std::string HostOfUrl(const std::string& url);

// `url` with no user, password or query, any of which may be a secret.
std::string PrintableUrl(const std::string& url);

}  // namespace uptier
