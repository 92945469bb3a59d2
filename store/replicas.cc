#include "store/replicas.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/os/digest.h"
#include "base/runs.h"
#include "store/codec/codec.h"
#include "store/store.h"
#include "stored.pb.h"

namespace uptier {
namespace {

constexpr string_view kDatabaseNow =
    "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)";

// The key in the meta table of the leader's name and its address, each on a line.
constexpr string_view kLeaderAddressKey = "leader_address";

constexpr int64_t kChangesKept = 4096;
constexpr size_t kMostEntriesJournalled = 200'000;
constexpr int64_t kRelayMessagesKept = 1000;

// Stored in place of a list of ids that is too long.
constexpr string_view kEverything = "*";

// Parses what OriginId::ToString returns.
absl::StatusOr<OriginId> ParseEntry(string_view text) {
  const size_t slash = text.find('/');
  const string_view zone = slash == string_view::npos ? "" : text.substr(0, slash);
  const string_view name = text.substr(slash + 1);
  if (name != AnyAddress().ToString()) return OriginId::Parse(name, zone);
  ASSIGN_OR_RETURN(Zone parsed, Zone::ParseOptional(zone));
  return OriginId{AnyAddress(), std::move(parsed)};
}

}  // namespace

absl::StatusOr<Lease> ReadLease(Database& db) {
  Lease lease;
  RETURN_IF_ERROR(
      db.Query(absl::StrCat("SELECT holder, token, expires - ", kDatabaseNow, " FROM leader"), {},
               [&](const Row& row) {
                 lease = {row.Text(0), row.Int(1), row.Int(2) > 0};
               }));
  return lease;
}

absl::StatusOr<int64_t> TakeLease(Database& db, string_view holder, absl::Duration length) {
  return db.QueryInt(
      absl::StrCat("UPDATE leader SET holder = ?, token = token + 1, expires = ", kDatabaseNow,
                   " + ? WHERE expires <= ", kDatabaseNow, " RETURNING token"),
      {holder, absl::ToInt64Microseconds(length)});
}

absl::StatusOr<bool> RenewLease(Database& db, int64_t token, absl::Duration length) {
  ASSIGN_OR_RETURN(const int64_t renewed,
                   db.QueryInt(absl::StrCat("UPDATE leader SET expires = ", kDatabaseNow,
                                            " + ? WHERE token = ? RETURNING token"),
                               {absl::ToInt64Microseconds(length), token}));
  return renewed != 0;
}

absl::Status RevokeLease(Database& db) {
  return db.Run("UPDATE leader SET token = token + 1, expires = 0", {});
}

absl::Status WriteLeaderAddress(Database& db, string_view holder, string_view address) {
  return SetMeta(db, kLeaderAddressKey, absl::StrCat(holder, "\n", address));
}

absl::StatusOr<std::string> ReadLeaderAddress(Database& db, string_view holder) {
  ASSIGN_OR_RETURN(const std::string stored, GetMeta(db, kLeaderAddressKey));
  const std::pair<std::string, std::string> lines = absl::StrSplit(stored, '\n');
  return lines.first == holder ? lines.second : "";
}

absl::Status AddChanges(Database& db, uint64_t version, bool new_inputs,
                        std::span<const OriginId> edited) {
  std::string ids(kEverything);
  if (edited.size() <= kMostEntriesJournalled) {
    ids = absl::StrJoin(edited, " ",
                        [](std::string* out, const OriginId& id) { *out += id.ToString(); });
  }
  RETURN_IF_ERROR(db.Run("INSERT INTO changes VALUES (?, ?, ?)", {version, new_inputs, ids}));
  return db.Run("DELETE FROM changes WHERE version <= ?",
                {static_cast<int64_t>(version) - kChangesKept});
}

absl::StatusOr<Changes> ChangesBetween(Database& db, uint64_t from, uint64_t to) {
  Changes changes = {.edited = std::vector<OriginId>()};
  uint64_t versions = 0;
  const auto add = [&](const Row& row) {
    ++versions;
    changes.new_inputs |= row.Int(0) != 0;
    const std::string ids = row.Text(1);
    for (const string_view text : absl::StrSplit(ids, ' ', absl::SkipEmpty())) {
      absl::StatusOr<OriginId> id = ParseEntry(text);
      if (!id.ok()) changes.edited.reset();
      if (changes.edited) changes.edited->push_back(*std::move(id));
    }
  };
  RETURN_IF_ERROR(
      db.Query("SELECT new_inputs, edited FROM changes WHERE version > ? AND version <= ?",
               {from, to}, add));
  if (versions != to - from) return Changes{.new_inputs = true};
  if (changes.edited) SortAndDeduplicate(*changes.edited);
  return changes;
}

absl::Status SendRelayMessages(Database& db, string_view sender,
                               const std::vector<RelayMessage>& messages) {
  stored::Mail batch;
  for (const RelayMessage& message : messages) {
    stored::Mail::Letter& added = *batch.add_letters();
    added.set_kind(message.kind);
    added.set_body(message.body);
  }
  ASSIGN_OR_RETURN(const int64_t id,
                   db.QueryInt("INSERT INTO mail VALUES ((SELECT coalesce(max(id), 0) + 1 FROM "
                               "mail), ?, ?) RETURNING id",
                               {sender, Bytes{batch.SerializeAsString()}}));
  return db.Run("DELETE FROM mail WHERE id <= ?", {id - kRelayMessagesKept});
}

absl::StatusOr<std::vector<RelayMessage>> ReceiveRelayMessages(Database& db, string_view receiver,
                                                               std::optional<int64_t>& cursor) {
  std::vector<RelayMessage> messages;
  ASSIGN_OR_RETURN(const int64_t newest, db.QueryInt("SELECT max(id) FROM mail"));
  if (cursor && *cursor < newest) {
    RETURN_IF_ERROR(
        db.Query("SELECT data FROM mail WHERE id > ? AND id <= ? AND sender <> ? ORDER BY id",
                 {*cursor, newest, receiver}, [&](const Row& row) {
                   stored::Mail batch;
                   if (!batch.ParseFromString(row.Text(0))) return;
                   for (const stored::Mail::Letter& message : batch.letters())
                     messages.push_back({message.kind(), message.body()});
                 }));
  }
  cursor = newest;
  return messages;
}

absl::StatusOr<bool> AddSamples(Database& db, const Blob& window, int64_t size,
                                const SampleCounts& counts, int64_t room) {
  ASSIGN_OR_RETURN(const int64_t waiting,
                   db.QueryInt("SELECT CAST(sum(size) AS BIGINT) FROM samples"));
  if (waiting >= room) return false;
  ASSIGN_OR_RETURN(const int64_t last, db.QueryInt("SELECT max(id) FROM samples"));
  for (size_t part = 0; part < window.size(); ++part) {
    RETURN_IF_ERROR(db.Run("INSERT INTO samples VALUES (?, ?, ?, ?)",
                           {last + 1, part, part == 0 ? size : 0, Bytes{window[part]}}));
  }
  if (counts.empty()) return true;
  std::vector<Parameter> values;
  for (const auto& [pop, count] : counts) values.insert(values.end(), {pop, count});
  RETURN_IF_ERROR(
      db.Run(absl::StrCat("INSERT INTO sample_counts VALUES ",
                          absl::StrJoin(std::vector<string_view>(counts.size(), "(?, ?)"), ", "),
                          " ON CONFLICT (pop) DO UPDATE SET samples = sample_counts.samples + "
                          "excluded.samples"),
             values));
  return true;
}

absl::StatusOr<SampleCounts> ReadSampleCounts(Database& db) {
  SampleCounts counts;
  RETURN_IF_ERROR(db.Query("SELECT pop, samples FROM sample_counts", {},
                           [&](const Row& row) { counts[row.Text(0)] = row.Int(1); }));
  return counts;
}

absl::Status ForEachSampleBatch(Database& db, int64_t& cursor,
                                absl::FunctionRef<absl::Status(const Blob&)> visit) {
  ASSIGN_OR_RETURN(const int64_t last, db.QueryInt("SELECT max(id) FROM samples"));
  ASSIGN_OR_RETURN(const int64_t first, db.QueryInt("SELECT min(id) FROM samples"));
  for (cursor = std::clamp<int64_t>(cursor, std::max<int64_t>(first - 1, 0), last); cursor < last;
       ++cursor) {
    Blob batch;
    RETURN_IF_ERROR(db.Query("SELECT data FROM samples WHERE id = ? AND part >= 0 ORDER BY part",
                             {cursor + 1}, [&](const Row& row) { batch.push_back(row.Text(0)); }));
    if (!batch.empty()) RETURN_IF_ERROR(visit(batch));
  }
  return absl::OkStatus();
}

absl::Status DeleteSamplesThrough(Database& db, int64_t cursor) {
  RETURN_IF_ERROR(db.Run("DELETE FROM samples WHERE id <= ?", {cursor}));
  RETURN_IF_ERROR(db.Run("DELETE FROM sample_counts", {}));
  // An empty row stays, so that no id is used twice.
  return db.Run("INSERT INTO samples VALUES (?, -1, 0, ?)", {cursor, Bytes{}});
}

absl::StatusOr<std::map<std::string, std::string>> ListFeedFiles(Database& db) {
  std::map<std::string, std::string> digests;
  RETURN_IF_ERROR(db.Query("SELECT name, sha256 FROM feed_files", {},
                           [&](const Row& row) { digests[row.Text(0)] = row.Text(1); }));
  return digests;
}

absl::StatusOr<std::string> GetFeedFile(Database& db, string_view name) {
  std::string bytes;
  RETURN_IF_ERROR(db.Query("SELECT data FROM feed_files WHERE name = ?", {name},
                           [&](const Row& row) { bytes = row.Text(0); }));
  return bytes;
}

absl::Status PutFeedFile(Database& db, string_view name, string_view bytes) {
  return db.Run(
      "INSERT INTO feed_files VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET sha256 = ?2, "
      "data = ?3",
      {name, Sha256(bytes), Bytes{bytes}});
}

}  // namespace uptier
