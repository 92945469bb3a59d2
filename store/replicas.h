// The tables through which replicas work together. Only PostgreSQL ever has rows in them.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/origin_id.h"
#include "store/blobs.h"
#include "store/sql/database.h"

namespace uptier {

// Who leads. It runs by the database's clock, so no replica's own matters.
struct Lease {
  std::string holder;
  int64_t token = 0;  // Each new leader gets a higher one.
  bool live = false;
};

absl::StatusOr<Lease> ReadLease(Database& db);

// Gives the new token, or 0 if another holds it. Call it in a transaction, so that the last
// leader's writes all come before.
absl::StatusOr<int64_t> TakeLease(Database& db, string_view holder, absl::Duration length);

// False if another has taken it. A length of zero gives it up.
absl::StatusOr<bool> RenewLease(Database& db, int64_t token, absl::Duration length);

// Deposes the leader.
absl::Status RevokeLease(Database& db);

// What a version changed, so that another replica can follow it without comparing whole plans.
struct Changes {
  // The zones whose hints, switches or origins were edited. An empty one stands for all.
  std::vector<Zone> zones;

  // As PlanFeed takes them. Nothing if there were too many, or if they are no longer known.
  std::optional<std::vector<OriginId>> entries;
};

// One version edits one zone at most.
absl::Status AddChanges(Database& db, uint64_t version, const std::optional<Zone>& edited,
                        std::span<const OriginId> changed);

// Of the versions after `from`, up to `to`.
absl::StatusOr<Changes> ChangesBetween(Database& db, uint64_t from, uint64_t to);

// What an agent has told one replica, for the others to hear. It is kept only for a short while.
struct RelayMessage {
  std::string kind;
  std::string body;
};

absl::Status SendRelayMessages(Database& db, string_view sender,
                               const std::vector<RelayMessage>& messages);

// The others' letters after `cursor`, which it moves on. With no cursor yet, it only sets that.
absl::StatusOr<std::vector<RelayMessage>> ReceiveRelayMessages(Database& db, string_view receiver,
                                                               std::optional<int64_t>& cursor);

// Samples wait here for the leader's next round. Gives false if there are `room` of them already.
absl::StatusOr<bool> AddSamples(Database& db, const Blob& window, int64_t size, int64_t room);

// Visits each batch after `cursor`, which it moves on.
absl::Status ForEachSampleBatch(Database& db, int64_t& cursor,
                                absl::FunctionRef<absl::Status(const Blob&)> visit);
absl::Status DeleteSamplesThrough(Database& db, int64_t cursor);

// The leader's copies of the feeds, so that the next leader starts from them. By name, the SHA-256.
absl::StatusOr<std::map<std::string, std::string>> ListFeedFiles(Database& db);
absl::StatusOr<std::string> GetFeedFile(Database& db, string_view name);
absl::Status PutFeedFile(Database& db, string_view name, string_view bytes);

}  // namespace uptier
