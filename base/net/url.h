// Operations on URLs that libcurl will fetch. They use its parser, so that what is checked is what
// is sent.

#pragma once

#include <string>

#include "base/endpoint.h"
#include "base/status.h"

namespace uptier {

// Returns `link` resolved against `base`, as a browser would resolve it, or "" if the result is not
// an HTTP(S) URL.
std::string ResolveUrl(const std::string& base, const std::string& link);

// Returns the host with no brackets, or "" if `url` is not a URL.
std::string HostOfUrl(const std::string& url);

// Returns the host and port of an http or https URL. The URL must have no user, fragment or space.
absl::StatusOr<Endpoint> ServerOfUrl(const std::string& url);

// Returns `url` with no user, password or query, any of which may be a secret.
std::string PrintableUrl(const std::string& url);

}  // namespace uptier
