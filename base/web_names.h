// Hostnames and URLs that customers give. What passes here is printable ASCII with no space, quote,
// backslash or brace, so it is safe to quote in any cache's syntax.

#pragma once

#include <string>

#include "base/endpoint.h"
#include "base/status.h"

namespace uptier {

// Gives the name in lower case, with no final dot. It needs two labels, and takes no wildcard.
absl::StatusOr<std::string> ParseHostname(string_view text);

// Whether `text` was meant as a hostname and not as an IP address, well formed or not.
bool LooksLikeHostname(string_view text);

// A path as it stands in a request, with no query.
absl::Status CheckUrlPath(string_view path);

// The same, also with the few other characters that browsers leave as they are.
absl::Status CheckSentPath(string_view path);

struct Url {
  std::string hostname;
  std::string path;

  // The scheme, a port, a query and a fragment may be there, and are dropped. Characters that a
  // browser would percent-encode must be so already, since caches compare URLs as they were sent.
  static absl::StatusOr<Url> Parse(string_view text);
};

// Where an http or https URL leads. It may have no user, no fragment and no space.
absl::StatusOr<Endpoint> ServerOfUrl(string_view url);

// `name` as one DNS label in lower case. Names that differ in more than case give different labels.
std::string DnsLabel(string_view name);

}  // namespace uptier
