// Looks up DNS names, many at once, over c-ares.

#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/ip.h"

namespace uptier {

struct DnsAnswer {
  std::vector<IpAddress> addresses;  // Sorted. Empty if and only if there is an error.
  absl::Duration ttl;
  std::string error;
};

// By name. Each name that was asked has an entry.
using DnsAnswers = std::map<std::string, DnsAnswer>;

// Passed in, so that tests need no name server.
using Resolver = std::function<DnsAnswers(const std::set<std::string>& names)>;

// Reads the hosts file, then asks `servers`, each ADDRESS or ADDRESS:PORT, or with none, the
// system's. Search domains are never tried: a customer's name must not find one of the operator's
// hosts. The result is thread-safe.
absl::StatusOr<Resolver> MakeResolver(const std::vector<std::string>& servers);

}  // namespace uptier
