// The service's durable state.
//
// The state folder either holds a SQLite database, or is bound to a PostgreSQL database that
// replicas share. A Store hands out connections to that database. The other headers in store/ have
// the functions that read and write each table:
//
//   ASSIGN_OR_RETURN(auto store, Store::Open(folder, Database::Mode::kCreate));
//   RETURN_IF_ERROR(store->Write([&](Database& db) { return PutOrigin(db, origin); }));
//   ASSIGN_OR_RETURN(auto newest, store->Read(NewestVersion));

#pragma once

#include <atomic>
#include <memory>
#include <type_traits>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/latest.h"
#include "base/os/fair_mutex.h"
#include "store/sql/database.h"

namespace uptier {

// The paths within a state folder.
struct StateFolder {
  Path root;

  Path database() const { return root / "state.db"; }
  Path database_url() const { return root / "database-url"; }
  // Returns the URL in the database_url() file, or "" if the folder is not bound to PostgreSQL.
  absl::StatusOr<std::string> ReadDatabaseUrl() const;
  bool in_use() const { return Exists(database()) || Exists(database_url()); }
  Path lock() const { return root / "lock"; }
  Path feeds() const { return root / "feeds"; }
  Path restored_config() const { return root / "config"; }
  // Where a backup's configuration goes when a running service restores the backup, and keeps its
  // own configuration.
  Path unused_config() const { return root / "config-from-backup"; }

  // Where `uptier restore` leaves an unpacked backup for the running service to swap in.
  Path staged_restore() const { return root / "restore"; }
};

// Opens the folder's database without migrating it: the PostgreSQL database if the folder is bound
// to one, and otherwise the SQLite file.
absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const StateFolder& folder,
                                                       Database::Mode mode);

// Connects to the database at `url`, migrates it, and records the URL in the folder. From then on,
// every command that is given the folder uses that database.
absl::Status BindToPostgres(const StateFolder& folder, const std::string& url);

// The connections to a state folder's database: one for writing, and a pool for reading.
//
// Thread-safe. Writers take turns, and never hold up a reader. Other processes may have the same
// folder open.
class Store {
 public:
  // Opens the folder's database, and migrates it if its schema is older.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const Path& folder, Database::Mode mode);

  const StateFolder& folder() const { return folder_; }

  // Runs `work` in a transaction, which is on disk before this returns.
  absl::Status Write(absl::FunctionRef<absl::Status(Database&)> work);

  // Returns why the database refused a write, as on a full disk, or "" if it takes writes. Only
  // RetryWrite clears this, since a write that succeeds may have changed nothing.
  std::string write_error() const;

  // If there is a write_error(), makes a test write, and clears the error if that succeeds.
  void RetryWrite();

  // Like Write, for `work` that returns a StatusOr. Returns that result.
  template <typename Work>
  std::invoke_result_t<Work, Database&> WriteAndGet(const Work& work) {
    std::invoke_result_t<Work, Database&> result;
    RETURN_IF_ERROR(Write([&](Database& db) { return (result = work(db)).status(); }));
    return result;
  }

  // Runs `work` on a pooled connection, outside any transaction. Returns what `work` returns, which
  // is a Status or a StatusOr.
  template <typename Work>
  std::invoke_result_t<Work, Database&> Read(const Work& work) {
    ASSIGN_OR_RETURN(std::unique_ptr<Database> reader, BorrowReader());
    auto result = work(*reader);
    ReturnReader(std::move(reader));
    return result;
  }

  // Returns whether the database is PostgreSQL, which other replicas may write to as well.
  bool shared() const { return !url_.empty(); }

  // Sets the token of the lease under which this replica leads, or 0 if it does not lead.
  void set_fencing_token(int64_t token) { fencing_token_ = token; }

  // Returns whether this process acts as the leader. A service on SQLite always does.
  bool leads() const { return !shared() || fencing_token_ != 0; }

  // Returns Unavailable unless this replica's token is still the lease's, whatever leads() says.
  // Call it in every transaction that only the leader may make. On SQLite it always succeeds.
  absl::Status CheckFence(Database& db) const;

 private:
  Store(StateFolder folder, std::string url, std::unique_ptr<Database> writer)
      : folder_(std::move(folder)), url_(std::move(url)), writer_(std::move(writer)) {}

  absl::StatusOr<std::unique_ptr<Database>> BorrowReader();
  void ReturnReader(std::unique_ptr<Database> reader);

  const StateFolder folder_;
  const std::string url_;  // Empty for SQLite.
  std::atomic<int64_t> fencing_token_ = 0;
  FairMutex write_mutex_;  // Fair, so that a hint gets its turn between the parts of a blob.
  const std::unique_ptr<Database> writer_;  // Guarded by `write_mutex_`.
  Latest<const std::string> write_error_;   // Null if there is none.
  absl::Mutex readers_mutex_;
  std::vector<std::unique_ptr<Database>> idle_readers_ ABSL_GUARDED_BY(readers_mutex_);
};

// Read and write the meta table, which holds single values by key. A missing key reads as "".
absl::StatusOr<std::string> GetMeta(Database& db, string_view key);
absl::Status SetMeta(Database& db, string_view key, string_view value);

// Returns the random id that the database was given when it was created.
inline absl::StatusOr<std::string> StateId(Database& db) { return GetMeta(db, "state_id"); }

}  // namespace uptier
