// The roll-ups of traffic. A *bucket* is a minute, an hour or a day, and its *step* is its length.
// A *scope* is the fleet, a zone, or a zone's hostname. A *roll-up* is the traffic of one scope in
// one bucket. A bucket *overflows* at a level when it has no room for a further scope of that
// level.

#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "store/sql/database.h"

namespace uptier {

struct TrafficScope {
  enum Level : uint8_t { kFleet, kZone, kHostname };  // The numbers are stored.

  std::string zone;  // In lower case.
  std::string hostname;

  Level level() const { return zone.empty() ? kFleet : hostname.empty() ? kZone : kHostname; }
  auto operator<=>(const TrafficScope&) const = default;
};

struct TrafficBucket {
  absl::Duration step;
  absl::Time start;
};

struct RollUp {
  int64_t summed = 0;  // The journal's offset up to which entries have been added.
  std::string data;    // A stored::TrafficRollUp.
};

using RollUps = std::map<TrafficScope, RollUp>;

// Returns the scopes of a level that have a roll-up in `bucket`.
absl::StatusOr<std::set<TrafficScope>> ListScopes(Database& db, const TrafficBucket& bucket,
                                                  TrafficScope::Level level);

// Reads and writes a bucket's roll-ups, each in one statement, so pass 100 at the most. A roll-up
// never replaces one that has summed as much of the journal.
absl::StatusOr<RollUps> GetRollUps(Database& db, const TrafficBucket& bucket,
                                   absl::Span<const TrafficScope> scopes);
absl::Status PutRollUps(Database& db, const TrafficBucket& bucket, const RollUps& roll_ups);

// Visits the start and the data of the scope's roll-ups in `first` and the later buckets.
absl::Status VisitRollUps(Database& db, const TrafficBucket& first, const TrafficScope& scope,
                          absl::FunctionRef<void(absl::Time, const std::string&)> visit);

// Visits the roll-ups of all hostnames in `first` and the later buckets.
absl::Status VisitHostnameRollUps(
    Database& db, const TrafficBucket& first,
    absl::FunctionRef<void(const TrafficScope&, const std::string&)> visit);

// Returns the starts of the buckets, from `first` on, in which any node reported.
absl::StatusOr<std::set<absl::Time>> ListReportedBuckets(Database& db, const TrafficBucket& first);

absl::Status MarkOverflow(Database& db, const TrafficBucket& bucket, TrafficScope::Level level);

// Returns the starts of the buckets, from `first` on, that overflowed at `level`.
absl::StatusOr<std::set<absl::Time>> ListOverflows(Database& db, const TrafficBucket& first,
                                                   TrafficScope::Level level);

// Deletes up to `limit` roll-ups from before `first`, and returns whether any are left.
absl::StatusOr<bool> DeleteRollUpsBefore(Database& db, const TrafficBucket& first, int limit);

}  // namespace uptier
