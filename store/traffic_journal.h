// The *journal* holds the nodes' reports of traffic from when they are acknowledged until they are
// in the roll-ups of traffic.h. An entry's *offset* is the number of bytes that had been appended,
// ever, once it was. Beside the journal, the number of each node's last batch is kept.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "store/sql/database.h"

namespace uptier {

struct JournalOffsets {
  int64_t appended = 0;
  // The entries up to here are being added to the roll-ups. Equal to `summed` if none are.
  int64_t claimed = 0;
  int64_t summed = 0;
};

absl::StatusOr<JournalOffsets> ReadJournalOffsets(Database& db);

// Records a node's batch, and returns true, unless its series already has that number or a higher.
absl::StatusOr<bool> RecordBatchNumber(Database& db, string_view node, string_view series,
                                       int64_t batch, absl::Time now);

// Returns when each node's last batch arrived.
absl::StatusOr<std::map<std::string, absl::Time>> LastTrafficReports(Database& db);

// Forgets the series that were last heard of before `oldest`, and all but each node's newest few.
absl::Status PruneBatchNumbers(Database& db, absl::Time oldest);

absl::Status AppendToJournal(Database& db, string_view data);

// Claims the oldest entries: one, and up to `bytes` more. A claim that was never released stays as
// it is, so that an interrupted roll-up is repeated on the very same entries.
absl::StatusOr<JournalOffsets> ClaimJournal(Database& db, int64_t bytes);

// Returns the entries up to `offset`, joined.
absl::StatusOr<std::string> ReadJournal(Database& db, int64_t offset);

// Deletes the entries up to `offset`, which have been added to the roll-ups.
absl::Status ReleaseJournal(Database& db, int64_t offset);

}  // namespace uptier
