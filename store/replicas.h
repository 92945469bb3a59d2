// The tables through which replicas work together: the leader's lease, the changes of each version,
// relayed reports, shared samples and copies of the feeds. They are used only on PostgreSQL.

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

// The leader's lease. It expires by the database's clock, so the replicas' clocks do not matter.
struct Lease {
  std::string holder;
  int64_t token = 0;  // The fencing token. Each new leader gets a higher one.
  bool live = false;  // False once the lease has expired.
};

absl::StatusOr<Lease> ReadLease(Database& db);

// Takes the lease if it has expired. Returns the new token, or 0 if the lease is still held. Call
// it in a transaction, so that all of the previous leader's writes come before it.
absl::StatusOr<int64_t> TakeLease(Database& db, string_view holder, absl::Duration length);

// Makes the lease expire `length` from now. Returns false if `token` is no longer the lease's. A
// length of zero gives the lease up.
absl::StatusOr<bool> RenewLease(Database& db, int64_t token, absl::Duration length);

// Ends the lease and invalidates its token, so that a leader is elected afresh.
absl::Status RevokeLease(Database& db);

// Write and read where clients can call the leader, in words. The read returns "" unless it was
// `holder` that wrote last.
absl::Status WriteLeaderAddress(Database& db, string_view holder, string_view address);
absl::StatusOr<std::string> ReadLeaderAddress(Database& db, string_view holder);

// What some versions changed, so that a replica can follow them without comparing whole plans.
struct Changes {
  bool new_inputs = false;  // The measurements, the sticky choices or the operator state changed.

  // What was edited, as EntriesAffectedBy takes it. Unset if it was too much to record, or is no
  // longer known.
  std::optional<std::vector<OriginId>> edited;
};

// Records what `version` changed.
absl::Status AddChanges(Database& db, uint64_t version, bool new_inputs,
                        std::span<const OriginId> edited);

// Returns what the versions after `from`, up to and including `to`, changed.
absl::StatusOr<Changes> ChangesBetween(Database& db, uint64_t from, uint64_t to);

// A report that one replica received, to be passed on to the others. Messages are kept only for a
// short while, in the `mail` table.
struct RelayMessage {
  std::string kind;
  std::string body;
};

absl::Status SendRelayMessages(Database& db, string_view sender,
                               const std::vector<RelayMessage>& messages);

// Returns the messages that other replicas have sent after `cursor`, and advances `cursor`. If
// `cursor` is unset, only sets it, and returns no messages.
absl::StatusOr<std::vector<RelayMessage>> ReceiveRelayMessages(Database& db, string_view receiver,
                                                               std::optional<int64_t>& cursor);

// How many samples each PoP has reported, by the PoP's name.
using SampleCounts = std::map<std::string, int64_t>;

// Stores an encoded batch of `size` samples for the leader's next round. Returns false, and stores
// nothing, if `room` or more samples are already waiting.
absl::StatusOr<bool> AddSamples(Database& db, const Blob& window, int64_t size,
                                const SampleCounts& counts, int64_t room);

// Returns the sum of the counts that AddSamples has had since the last DeleteSamplesThrough.
absl::StatusOr<SampleCounts> ReadSampleCounts(Database& db);

// Calls `visit` on each batch of samples after `cursor`, and advances `cursor`.
absl::Status ForEachSampleBatch(Database& db, int64_t& cursor,
                                absl::FunctionRef<absl::Status(const Blob&)> visit);

// Deletes the batches of samples up to and including `cursor`.
absl::Status DeleteSamplesThrough(Database& db, int64_t cursor);

// Returns the SHA-256 of each stored feed file, by name. The leader stores its copies of the feeds
// so that the next leader can start from them.
absl::StatusOr<std::map<std::string, std::string>> ListFeedFiles(Database& db);

// Returns the contents of a stored feed file, or "" if there is none.
absl::StatusOr<std::string> GetFeedFile(Database& db, string_view name);

absl::Status PutFeedFile(Database& db, string_view name, string_view bytes);

}  // namespace uptier
