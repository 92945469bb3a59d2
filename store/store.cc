#include "store/store.h"

#include "absl/strings/cord.h"
#include "base/text.h"
#include "store/replicas.h"
#include "store/schema.h"
#include "store/sql/postgres_database.h"
#include "store/sql/sqlite_database.h"

namespace uptier {
namespace {

constexpr size_t kMaxIdleReaders = 16;

constexpr char kNotLeader[] = "uptier/not-leader";  // The key of a status payload.

// A test write is larger than a usual one, or it would fit into the room that a failed one left.
constexpr size_t kTestWriteBytes = size_t{256} << 10;
constexpr string_view kTestWriteKey = "test_write";

// The file appears with its tables or not at all, so an empty one can only be damage.
absl::Status CreateSqlite(const StateFolder& folder) {
  ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::MakeIn(folder.root));
  const Path draft = scratch.path() / "draft";
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> db,
                   SqliteDatabase::Open(draft, Database::Mode::kCreate));
  RETURN_IF_ERROR(Migrate(*db));
  return MoveUnlessPresent(draft, folder.database());
}

absl::StatusOr<std::unique_ptr<Database>> Connect(const StateFolder& folder, const std::string& url,
                                                  Database::Mode mode) {
  if (!url.empty()) return OpenPostgres(url);
  const auto lost = [&](string_view how) {
    return absl::DataLossError(
        absl::StrCat(folder.database().string(), " has been ", how,
                     ". Recover with `uptier restore BACKUP --force --state ", folder.root.string(),
                     "`, or remove the folder to start with nothing"));
  };
  // The write-ahead log outlives every connection, so it shows that there was a database.
  if (Exists(folder.database().string() + "-wal") && !Exists(folder.database()))
    return lost("deleted");
  if (mode == Database::Mode::kCreate && !Exists(folder.database()))
    RETURN_IF_ERROR(CreateSqlite(folder));
  // SQLite would take a file without a whole header for a new database, and delete its log.
  constexpr size_t kHeaderBytes = 100;
  if (std::error_code missing; file_size(folder.database(), missing) < kHeaderBytes)
    return lost("emptied");
  return SqliteDatabase::Open(folder.database(), Database::Mode::kExisting);
}

absl::Status Emptied(const Database& db, const StateFolder& folder) {
  return BadInput(db.name(),
                  " held this folder's state, and is empty now. Recover with `uptier restore "
                  "BACKUP --force --state ",
                  folder.root.string(), " --database URL`");
}

}  // namespace

absl::StatusOr<std::string> StateFolder::ReadDatabaseUrl() const {
  if (!Exists(database_url())) return "";
  ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(database_url()));
  std::string url(Trim(text));
  RETURN_IF_ERROR(Annotate(CheckDatabaseUrl(url), database_url().string()));
  return url;
}

absl::StatusOr<std::unique_ptr<Database>> OpenDatabase(const StateFolder& folder,
                                                       Database::Mode mode) {
  ASSIGN_OR_RETURN(const std::string url, folder.ReadDatabaseUrl());
  ASSIGN_OR_RETURN(std::unique_ptr<Database> db, Connect(folder, url, mode));
  if (url.empty()) return db;
  ASSIGN_OR_RETURN(const size_t version, db->SchemaVersion());
  if (version == 0) return Emptied(*db, folder);
  return db;
}

absl::Status BindToPostgres(const StateFolder& folder, const std::string& url) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> db, OpenPostgres(url));
  ASSIGN_OR_RETURN(const size_t version, db->SchemaVersion());
  if (version == 0 && Exists(folder.database_url())) return Emptied(*db, folder);
  if (version == 0 && folder.in_use()) {
    return BadInput(
        folder.root.string(), " holds a state, and ", db->name(),
        " is empty: move it there with `uptier backup` and `uptier restore --database`");
  }
  RETURN_IF_ERROR(Migrate(*db));
  RETURN_IF_ERROR(MakeFolder(folder.root, Access::kOwner));
  return WriteFile(folder.database_url(), url + "\n", Access::kOwner);
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const Path& folder, Database::Mode mode) {
  StateFolder layout = {folder};
  if (mode == Database::Mode::kCreate) RETURN_IF_ERROR(MakeFolder(folder, Access::kOwner));
  ASSIGN_OR_RETURN(std::string url, layout.ReadDatabaseUrl());
  ASSIGN_OR_RETURN(std::unique_ptr<Database> writer, OpenDatabase(layout, mode));
  RETURN_IF_ERROR(Migrate(*writer));
  if (url.empty()) RETURN_IF_ERROR(writer->RunScript("PRAGMA journal_mode = WAL"));
  return std::unique_ptr<Store>(new Store(std::move(layout), std::move(url), std::move(writer)));
}

absl::Status Store::Write(absl::FunctionRef<absl::Status(Database&)> work) {
  const FairLock lock(write_mutex_);
  absl::Status status = writer_->Transaction([&] { return work(*writer_); });
  if (absl::IsUnavailable(status) && !status.GetPayload(kNotLeader))
    write_error_.Set(std::make_shared<const std::string>(status.message()));
  return status;
}

std::string Store::write_error() const {
  const std::shared_ptr<const std::string> error = write_error_.Get();
  return error == nullptr ? "" : *error;
}

void Store::RetryWrite() {
  if (write_error_.Get() == nullptr) return;
  for (const size_t bytes : {kTestWriteBytes, size_t{0}}) {
    const std::string filler(bytes, '.');
    if (!Write([&](Database& db) { return SetMeta(db, kTestWriteKey, filler); }).ok()) return;
  }
  write_error_.Set(nullptr);
}

absl::Status Store::CheckFence(Database& db) const {
  if (!shared()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Lease lease, ReadLease(db));
  if (lease.token == fencing_token_ && lease.token != 0) return absl::OkStatus();
  std::string leader = "being elected";
  if (lease.live) {
    ASSIGN_OR_RETURN(const std::string address, ReadLeaderAddress(db, lease.holder));
    leader = absl::StrCat(lease.holder, address.empty() ? "" : ", at ", address);
  }
  absl::Status refusal = absl::UnavailableError("only the leader does that, and it is " + leader);
  refusal.SetPayload(kNotLeader, absl::Cord());
  return refusal;
}

absl::StatusOr<std::unique_ptr<Database>> Store::BorrowReader() {
  if (const absl::MutexLock lock(&readers_mutex_); !idle_readers_.empty()) {
    std::unique_ptr<Database> reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    return reader;
  }
  return Connect(folder_, url_, Database::Mode::kExisting);
}

void Store::ReturnReader(std::unique_ptr<Database> reader) {
  const absl::MutexLock lock(&readers_mutex_);
  if (idle_readers_.size() < kMaxIdleReaders) idle_readers_.push_back(std::move(reader));
}

absl::StatusOr<std::string> GetMeta(Database& db, string_view key) {
  std::string value;
  RETURN_IF_ERROR(db.Query("SELECT value FROM meta WHERE key = ?", {key},
                           [&](const Row& row) { value = row.Text(0); }));
  return value;
}

absl::Status SetMeta(Database& db, string_view key, string_view value) {
  return db.Run("INSERT INTO meta VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2",
                {key, value});
}

}  // namespace uptier
