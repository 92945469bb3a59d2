// Keeps the addresses of origins' DNS names current.

#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "base/net/resolver.h"
#include "service/planning/publisher.h"

namespace uptier {

// Looks up each named origin's DNS names again as their answers expire. Not thread-safe.
class OriginResolver {
 public:
  OriginResolver(const PlanFeed& plan_feed, Publisher& publisher, const Clock& clock,
                 Resolver resolve, absl::Duration least_ttl)
      : plan_feed_(plan_feed),
        publisher_(publisher),
        clock_(clock),
        resolve_(std::move(resolve)),
        least_ttl_(least_ttl) {}

  // Looks up the names whose time to live has run out, and publishes what changed.
  absl::Status Refresh();

 private:
  // Returns how long to wait before the origin's names are looked up again.
  absl::Duration Lifetime(const NamedOrigin& origin, const DnsAnswers& answers) const;

  const PlanFeed& plan_feed_;
  Publisher& publisher_;
  const Clock& clock_;
  const Resolver resolve_;
  const absl::Duration least_ttl_;

  // When an origin's next look-up is due.
  struct NextLookup {
    std::vector<Member> members;  // If these change, the look-up is due at once.
    absl::Time due;
  };
  absl::flat_hash_map<std::string, NextLookup> next_lookups_;  // By hostname.
  uint64_t version_ = 0;                                       // That of the plan at the last pass.
};

}  // namespace uptier
