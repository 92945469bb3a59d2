// The service's durable state: a folder with a SQLite database in it, or one that names a
// PostgreSQL database which replicas share.

#pragma once

#include <atomic>
#include <memory>
#include <type_traits>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/os/fair_mutex.h"
#include "store/sql/database.h"

namespace uptier {

// What lives where in a state folder.
struct StateFolder {
  Path root;

  Path database() const { return root / "state.db"; }
  Path database_url() const { return root / "database-url"; }
  // What that file holds, or "" if the folder is not bound to PostgreSQL.
  absl::StatusOr<std::string> ReadDatabaseUrl() const;
  bool in_use() const { return Exists(database()) || Exists(database_url()); }
  Path lock() const { return root / "lock"; }
  Path feeds() const { return root / "feeds"; }
  Path restored_config() const { return root / "config"; }
  // That of a backup which a running service took, keeping its own.
  Path unused_config() const { return root / "config-from-backup"; }
  Path staged_restore() const { return root / "restore"; }
};

// As it is, with no migration. It is PostgreSQL's if the folder has been bound to that.
absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const StateFolder& folder,
                                                       Database::Mode mode);

// From then on, every command that is given the folder uses that database. It is tried first.
absl::Status BindToPostgres(const StateFolder& folder, const std::string& url);

// Thread-safe. Writers take turns, and never hold up a reader. Other processes may have the same
// folder open. The tables' own headers have the functions to pass in.
class Store {
 public:
  // Migrates the database if it is older.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const Path& folder, Database::Mode mode);

  const StateFolder& folder() const { return folder_; }

  // Runs `work` in a transaction, which is on disk before this returns.
  absl::Status Write(absl::FunctionRef<absl::Status(Database&)> work);

  // The same, for `work` that gives a StatusOr.
  template <typename Work>
  std::invoke_result_t<Work, Database&> WriteAndGet(const Work& work) {
    std::invoke_result_t<Work, Database&> result;
    RETURN_IF_ERROR(Write([&](Database& db) { return (result = work(db)).status(); }));
    return result;
  }

  // Gives what `work` gives, a Status or a StatusOr.
  template <typename Work>
  std::invoke_result_t<Work, Database&> Read(const Work& work) {
    ASSIGN_OR_RETURN(std::unique_ptr<Database> reader, BorrowReader());
    auto result = work(*reader);
    ReturnReader(std::move(reader));
    return result;
  }

  // Whether other replicas write to it too.
  bool shared() const { return !url_.empty(); }

  // The token that this replica leads under, or 0. One that is alone always leads.
  void set_fencing_token(int64_t token) { fencing_token_ = token; }
  bool leads() const { return !shared() || fencing_token_ != 0; }

  // For a transaction that only the leader may make. It fails once another has been elected,
  // whatever this process believes.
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
  absl::Mutex readers_mutex_;
  std::vector<std::unique_ptr<Database>> idle_readers_ ABSL_GUARDED_BY(readers_mutex_);
};

// Single values, by name. A missing one is "".
absl::StatusOr<std::string> GetMeta(Database& db, string_view key);
absl::Status SetMeta(Database& db, string_view key, string_view value);

// Random, and given to the database when it was made.
inline absl::StatusOr<std::string> StateId(Database& db) { return GetMeta(db, "state_id"); }

}  // namespace uptier
