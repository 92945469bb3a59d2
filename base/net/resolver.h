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
  std::vector<IpAddress> addresses;  // In ascending order. Empty exactly when `error` is set.
  absl::Duration ttl;
  std::string error;

  // Set if the A or the AAAA query failed, so that nothing is known of that family. `ttl` is then
  // zero.
  bool ipv4_failed = false;
  bool ipv6_failed = false;
};

// Answers by name. Each name that was asked for has an entry.
using DnsAnswers = std::map<std::string, DnsAnswer>;

// A function that looks up names. Callers take one as a parameter, so that tests need no name
// server.
using Resolver = std::function<DnsAnswers(const std::set<std::string>& names)>;

// Returns a thread-safe resolver that reads the hosts file and then asks `servers`, or the system's
// name servers if there are none. Each server is ADDRESS or ADDRESS:PORT. Search domains are never
// tried: a customer's name must not find one of the operator's hosts.
absl::StatusOr<Resolver> MakeResolver(const std::vector<std::string>& servers);

}  // namespace uptier
