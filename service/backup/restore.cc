#include "service/backup/restore.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "service/backup/backup.h"
#include "service/config/shrink_guard.h"
#include "service/planning/planner.h"
#include "store/history.h"
#include "store/origins.h"
#include "store/replicas.h"
#include "store/schema.h"
#include "store/sql/postgres_database.h"
#include "store/sql/sqlite_database.h"

namespace uptier {
namespace {

constexpr absl::Duration kServiceTimeout = absl::Minutes(10);

// Returns the file in which the service leaves the outcome: an error's message, or no text on
// success.
Path OutcomeFile(const StateFolder& state) { return state.root / "restore-outcome"; }

// Reads all that a service reads when it starts. In a backup of format 1, only this finds damage to
// the state.
absl::Status CheckOpens(const StateFolder& unpacked) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store,
                   Store::Open(unpacked.root, Database::Mode::kExisting));
  return Planner::CheckStored(*store);
}

absl::Status Renumber(const StateFolder& unpacked, uint64_t current_version, absl::Time now) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> db,
                   SqliteDatabase::Open(unpacked.database(), Database::Mode::kExisting));
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, NewestVersion(*db));
  return newest ? RepeatVersion(*db, *newest, current_version, "restore of", now)
                : absl::OkStatus();
}

// Carries each origin's switches over from `live` to `restored`. Going back to a server that has
// been fenced, without telling its owner, could leave two servers accepting writes.
absl::Status KeepSwitchState(Database& live, Database& restored) {
  ASSIGN_OR_RETURN(const std::vector<NamedOrigin> origins, ListOrigins(live, {}));
  for (const NamedOrigin& now : origins) {
    if (now.switch_count == 0) continue;
    ASSIGN_OR_RETURN(std::optional<NamedOrigin> then,
                     FindOrigin(restored, now.registration.hostname));
    if (!then || then->registration.members != now.registration.members) continue;
    then->on_standby = now.on_standby;
    then->switched_by_witnesses = now.switched_by_witnesses;
    then->switch_count = now.switch_count;
    RETURN_IF_ERROR(PutOrigin(restored, *then));
  }
  return absl::OkStatus();
}

absl::StatusOr<StateFolder> MakeAside(const StateFolder& state, absl::Time now) {
  StateFolder aside = {
      state.root / absl::FormatTime("before-restore-%Y%m%dT%H%M%E3SZ", now, absl::UTCTimeZone())};
  RETURN_IF_ERROR(MakeFolder(aside.root, Access::kOwner));
  return aside;
}

absl::Status MoveIfPresent(std::initializer_list<Path> names, const StateFolder& from,
                           const StateFolder& to) {
  for (const Path& name : names) {
    if (Exists(from.root / name)) RETURN_IF_ERROR(MoveIntoPlace(from.root / name, to.root / name));
  }
  return absl::OkStatus();
}

absl::Status MoveFiles(const StateFolder& from, const StateFolder& to) {
  return MoveIfPresent({StateFolder().feeds(), StateFolder().restored_config()}, from, to);
}

absl::Status MoveDatabase(const StateFolder& from, const StateFolder& to) {
  const std::string database = StateFolder().database();
  return MoveIfPresent({database, database + "-wal", database + "-shm"}, from, to);
}

// Restores into a folder with no service running. It never opens the old database, which may be why
// a restore is needed.
absl::Status SwapStopped(const StateFolder& unpacked, const StateFolder& state, absl::Time now) {
  RETURN_IF_ERROR(Renumber(unpacked, 0, now));
  ASSIGN_OR_RETURN(const StateFolder aside, MakeAside(state, now));
  RETURN_IF_ERROR(MoveDatabase(state, aside));
  RETURN_IF_ERROR(MoveFiles(state, aside));
  std::error_code not_empty;
  std::filesystem::remove(aside.root, not_empty);
  RETURN_IF_ERROR(MoveFiles(unpacked, state));
  return MoveIntoPlace(unpacked.database(), state.database());
}

// Restores into PostgreSQL. Running replicas find a version far ahead, read it whole, and elect a
// leader afresh.
absl::Status SwapShared(const StateFolder& unpacked, const StateFolder& state,
                        const std::string& url, bool replace, absl::Time now) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> live, OpenPostgres(url));
  RETURN_IF_ERROR(Migrate(*live));
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, NewestVersion(*live));
  if (newest && !replace)
    return BadInput(live->name(),
                    " already holds a state: pass --force to keep a copy of it and replace it");
  ASSIGN_OR_RETURN(const StateFolder aside, MakeAside(state, now));
  if (const StateFolder copy = {aside.root / "postgresql"}; newest) {
    RETURN_IF_ERROR(MakeFolder(copy.root, Access::kOwner));
    RETURN_IF_ERROR(CopyToFile(*live, copy.database()));
  }

  ASSIGN_OR_RETURN(const std::unique_ptr<Database> restored,
                   SqliteDatabase::Open(unpacked.database(), Database::Mode::kExisting));
  RETURN_IF_ERROR(live->Transaction([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> last, NewestVersion(*live));
    RETURN_IF_ERROR(Renumber(unpacked, last ? last->version : 0, now));
    RETURN_IF_ERROR(KeepSwitchState(*live, *restored));
    RETURN_IF_ERROR(CopyFileSizes(*live, *restored));
    RETURN_IF_ERROR(CopyState(*restored, *live));
    for (const char* table : {"changes", "samples", "feed_files"})
      RETURN_IF_ERROR(live->Run(absl::StrCat("DELETE FROM ", table), {}));
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(unpacked.feeds(), none)) {
      ASSIGN_OR_RETURN(const std::string bytes, ReadFile(entry.path()));
      RETURN_IF_ERROR(PutFeedFile(*live, entry.path().filename().string(), bytes));
    }
    return RevokeLease(*live);
  }));
  RETURN_IF_ERROR(MoveDatabase(state, aside));
  RETURN_IF_ERROR(MoveIfPresent({StateFolder().restored_config()}, state, aside));
  std::error_code not_empty;
  std::filesystem::remove(aside.root, not_empty);
  RETURN_IF_ERROR(MoveIfPresent({StateFolder().restored_config()}, unpacked, state));
  return BindToPostgres(state, url);
}

absl::Status HandToService(const StateFolder& unpacked, const StateFolder& state, Clock& clock) {
  std::error_code ignored;
  std::filesystem::remove(OutcomeFile(state), ignored);
  RETURN_IF_ERROR(MoveIntoPlace(unpacked.root, state.staged_restore()));
  const absl::Notification never;
  for (const absl::Time limit = clock.Now() + kServiceTimeout; Exists(state.staged_restore());) {
    if (clock.Now() > limit) {
      return absl::DeadlineExceededError(
          absl::StrCat("the service has not yet taken the backup; to call it off, remove ",
                       state.staged_restore().string()));
    }
    clock.Sleep(absl::Milliseconds(50), never);
  }
  const absl::StatusOr<std::string> error = ReadFile(OutcomeFile(state));
  std::filesystem::remove(OutcomeFile(state), ignored);
  if (error.ok() && error->empty()) return absl::OkStatus();
  return absl::UnavailableError("the service could not take the backup: " +
                                error.value_or("see its log"));
}

}  // namespace

absl::StatusOr<bool> Restore(const Path& backup, const StateFolder& state, const std::string& url,
                             bool replace, Clock& clock) {
  const std::string bound_to = state.ReadDatabaseUrl().value_or("");
  if (url.empty() && Exists(state.database_url())) {
    return BadInput(state.root.string(),
                    " is a replica's: pass --database to replace what all of them share, or "
                    "restore into another folder for SQLite");
  }
  if (struct stat folder; stat(state.root.c_str(), &folder) == 0 && folder.st_uid != geteuid()) {
    return BadInput(
        state.root.string(),
        " is another user's, who could not read what this would write: run it as that user");
  }
  if (Exists(state.database()) && !replace) {
    return BadInput(state.root.string(),
                    " already holds a state: pass --force to move it aside and replace it");
  }
  RETURN_IF_ERROR(MakeFolder(state.root, Access::kOwner));
  ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::MakeIn(state.root));
  const StateFolder unpacked = {scratch.path()};
  RETURN_IF_ERROR(UnpackBackup(backup, unpacked));
  RETURN_IF_ERROR(
      Annotate(CheckOpens(unpacked), backup.string() + " is damaged, so nothing was changed"));

  const absl::StatusOr<FileLock> lock = FileLock::Take(state.lock());
  const bool running = absl::IsAlreadyExists(lock.status());
  if (!running) RETURN_IF_ERROR(lock.status());
  if (!url.empty()) {
    if (running && url != bound_to)
      return BadInput("a service is running on ", state.root.string(),
                      " with another database: stop it first");
    RETURN_IF_ERROR(SwapShared(unpacked, state, url, replace, clock.Now()));
    return running;
  }
  RETURN_IF_ERROR(running ? HandToService(unpacked, state, clock)
                          : SwapStopped(unpacked, state, clock.Now()));
  return running;
}

absl::Status SwapInRestore(Store& store, uint64_t current_version, absl::Time now) {
  const StateFolder& state = store.folder();
  const StateFolder staged = {state.staged_restore()};
  RETURN_IF_ERROR(Renumber(staged, current_version, now));
  ASSIGN_OR_RETURN(const StateFolder aside, MakeAside(state, now));
  RETURN_IF_ERROR(store.Read([&](Database& db) { return CopyToFile(db, aside.database()); }));
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> restored,
                   SqliteDatabase::Open(staged.database(), Database::Mode::kExisting));
  RETURN_IF_ERROR(store.Read([&](Database& db) {
    RETURN_IF_ERROR(CopyFileSizes(db, *restored));
    return KeepSwitchState(db, *restored);
  }));

  // The database is swapped last. The plan in memory must then follow it, so nothing may fail
  // afterwards.
  RETURN_IF_ERROR(MoveIntoPlace(staged.restored_config(), staged.unused_config()));
  RETURN_IF_ERROR(
      MoveIfPresent({StateFolder().feeds(), StateFolder().unused_config()}, state, aside));
  RETURN_IF_ERROR(
      MoveIfPresent({StateFolder().feeds(), StateFolder().unused_config()}, staged, state));
  return store.Write([&](Database& db) { return CopyState(*restored, db); });
}

void FinishRestore(const StateFolder& state, const absl::Status& outcome) {
  // If this write fails, Restore finds no file and reports a failure.
  WriteFile(OutcomeFile(state), outcome.message(), Access::kOwner).IgnoreError();
  std::error_code ignored;
  std::filesystem::remove_all(state.staged_restore(), ignored);
}

}  // namespace uptier
