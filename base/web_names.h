// Checks the hostnames and URLs that customers supply. A hostname or path that passes is printable
// ASCII with no space, double quote, backslash or brace, so it is safe to quote in any cache's
// syntax.

#pragma once

#include <string>
#include <vector>

#include "base/status.h"

namespace uptier {

// Returns the hostname in lower case, with no final dot. A hostname needs two labels, and cannot be
// a wildcard.
absl::StatusOr<std::string> ParseHostname(string_view text);

// Like ParseHostname, but also takes a *wildcard*, such as "*.shop.example". That covers the names
// at any depth below its suffix, which must be a hostname, and does not cover the suffix itself.
absl::StatusOr<std::string> ParseSiteName(string_view text);

inline bool IsWildcard(string_view name) { return name.substr(0, 2) == "*."; }

// Returns the wildcards that would cover a hostname or another wildcard, the most specific first.
//
//   WildcardsOver("a.b.shop.example") == {"*.b.shop.example", "*.shop.example"}
std::vector<std::string> WildcardsOver(string_view name);

// Returns a name to send in a request of uptier's own: `name`, with "www" for a wildcard's star.
std::string RequestableName(string_view name);

// Returns whether `text` was meant as a hostname and not as an IP address, well formed or not.
bool LooksLikeHostname(string_view text);

// Checks that `path` is a path as it stands in a request, with no query.
absl::Status CheckUrlPath(string_view path);

// Checks as CheckUrlPath does, but also allows the few other characters that browsers send
// unencoded.
absl::Status CheckSentPath(string_view path);

struct Url {
  std::string hostname;
  std::string path;

  // Parses a URL. The scheme, a port, a query and a fragment are optional, and are dropped.
  // Characters that a browser would percent-encode must be encoded already, since caches compare
  // URLs as they were sent.
  static absl::StatusOr<Url> Parse(string_view text);
};

// Returns `name` as one DNS label in lower case. Names that differ in more than case get different
// labels.
std::string DnsLabel(string_view name);

}  // namespace uptier
