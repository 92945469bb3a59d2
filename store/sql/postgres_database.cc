#include "store/sql/postgres_database.h"

#include <endian.h>
#include <poll.h>
#include <postgresql/libpq-fe.h>

#include <cstring>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"

namespace uptier {
namespace {

constexpr absl::Duration kLongestStatement = absl::Seconds(60);
// A statement may be waiting for the write lock. After this long with no reply, a second connection
// checks that the server is alive.
constexpr absl::Duration kPingInterval = absl::Seconds(2);
// After the server has failed to answer, calls fail at once for this long, so that queued callers
// do not each wait for a timeout.
constexpr absl::Duration kPauseAfterSilence = absl::Seconds(1);

constexpr char kTurnedAway[] = "uptier/turned-away";  // The key of a status payload.

// Type ids from the server's pg_type catalogue, where they never change.
constexpr Oid kByteaType = 17;
constexpr Oid kBigintType = 20;
constexpr Oid kIntegerType = 23;
constexpr Oid kTextType = 25;

// Defines the SQLite collation and functions that the schema uses.
constexpr char kPrelude[] = R"sql(
CREATE COLLATION IF NOT EXISTS nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE OR REPLACE FUNCTION hex(bytea) RETURNS text LANGUAGE sql AS $$ SELECT encode($1, 'hex') $$;
CREATE OR REPLACE FUNCTION randomblob(int) RETURNS bytea LANGUAGE sql AS
  $$ SELECT substr(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 1, $1) $$;
)sql";

using PgResult = std::unique_ptr<PGresult, decltype(&PQclear)>;

// Returns `sql` with the placeholders ? and ?1 rewritten as $1. This relies on no statement having
// a question mark in a string.
std::string WithDollars(string_view sql) {
  std::string text;
  int count = 0;
  for (size_t i = 0; i < sql.size(); ++i) {
    text += sql[i] == '?' ? '$' : sql[i];
    if (sql[i] == '?' && (i + 1 == sql.size() || !absl::ascii_isdigit(sql[i + 1])))
      absl::StrAppend(&text, ++count);
  }
  return text;
}

// Parameters in the server's binary form.
struct WireParameters {
  explicit WireParameters(Parameters parameters) : numbers(parameters.size()) {
    for (const auto& [value] : parameters) {
      string_view bytes;
      if (const auto* number = std::get_if<int64_t>(&value)) {
        numbers[types.size()] = htobe64(*number);
        bytes = {reinterpret_cast<const char*>(&numbers[types.size()]), sizeof(uint64_t)};
        types.push_back(kBigintType);
      } else {
        const auto* text = std::get_if<string_view>(&value);
        bytes = text != nullptr ? *text : std::get<Bytes>(value).data;
        types.push_back(text != nullptr ? kTextType : kByteaType);
      }
      values.push_back(bytes.empty() ? "" : bytes.data());
      lengths.push_back(static_cast<int>(bytes.size()));
    }
    formats.assign(types.size(), 1);
  }

  std::vector<uint64_t> numbers;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
};

Parameter CellAt(const PGresult* result, int row, int column) {
  const string_view bytes(PQgetvalue(result, row, column), PQgetlength(result, row, column));
  const Oid type = PQftype(result, column);
  if (type != kBigintType && type != kIntegerType)
    return type == kByteaType ? Parameter(Bytes{bytes}) : Parameter(bytes);
  int64_t number = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

class PostgresDatabase final : public Database {
 public:
  explicit PostgresDatabase(std::string url) : url_(std::move(url)) {}

  absl::Status Connect() {
    const absl::Time began = absl::Now();
    if (began < silent_until_) return Lost();
    connection_.reset(WithSettings(PQconnectdbParams));
    name_ = absl::StrCat("PostgreSQL at ", absl::NullSafeStringView(PQhost(connection_.get())), ":",
                         absl::NullSafeStringView(PQport(connection_.get())));
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
      if (absl::Now() - began > kPingInterval) return Silent();
      absl::Status lost = Lost();
      if (WithSettings(PQpingParams) == PQPING_OK) lost.SetPayload(kTurnedAway, absl::Cord());
      return lost;
    }
    PQsetnonblocking(connection_.get(), 1);
    PQsetNoticeProcessor(
        connection_.get(), [](void*, const char*) {}, nullptr);
    const int64_t pause_ms = absl::ToInt64Milliseconds(kLongestWriterPause);
    // An acknowledged write must be on disk, whatever the server's default.
    return Send(absl::StrCat("SET idle_in_transaction_session_timeout = ", pause_ms,
                             "; SET tcp_user_timeout = ", pause_ms,
                             "; SELECT set_config('synchronous_commit', 'on', false) WHERE "
                             "current_setting('synchronous_commit') = 'off'"));
  }

  std::string name() const override { return name_; }

  absl::Status Query(string_view sql, Parameters parameters,
                     absl::FunctionRef<void(const Row&)> visit) override {
    RETURN_IF_ERROR(EnsureConnected());
    const std::string text = WithDollars(sql);
    const WireParameters wire(parameters);
    if (PQsendQueryParams(connection_.get(), text.c_str(), static_cast<int>(parameters.size()),
                          wire.types.data(), wire.values.data(), wire.lengths.data(),
                          wire.formats.data(), /*resultFormat=*/1) == 0) {
      return Lost();
    }
    ASSIGN_OR_RETURN(const PgResult result, Await());
    std::vector<Parameter> values;
    for (int row = 0; row < PQntuples(result.get()); ++row, values.clear()) {
      for (int column = 0; column < PQnfields(result.get()); ++column)
        values.push_back(CellAt(result.get(), row, column));
      visit(Row(values));
    }
    return absl::OkStatus();
  }

  absl::Status RunScript(const char* sql) override {
    RETURN_IF_ERROR(EnsureConnected());
    return Send(kPrelude +
                absl::StrReplaceAll(
                    sql, {{" WITHOUT ROWID", ""}, {" INTEGER", " BIGINT"}, {" BLOB", " BYTEA"}}));
  }

  absl::StatusOr<size_t> SchemaVersion() override {
    constexpr char kCount[] =
        "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename LIKE ?";
    ASSIGN_OR_RETURN(const int64_t ours, QueryInt(kCount, {"uptier_schema"}));
    if (ours > 0) return QueryInt("SELECT version FROM uptier_schema");
    ASSIGN_OR_RETURN(const int64_t tables, QueryInt(kCount, {"%"}));
    if (tables > 0) return BadInput(name_, " is not uptier's database, and is not empty");
    return 0;
  }

  absl::Status SetSchemaVersion(size_t version) override {
    return Send(
        absl::StrCat("CREATE TABLE IF NOT EXISTS uptier_schema (version BIGINT); DELETE FROM "
                     "uptier_schema; INSERT INTO uptier_schema VALUES (",
                     version, ")"));
  }

  absl::Status Preserve(size_t /*version*/) override { return absl::OkStatus(); }

 private:
  // Calls `connect` on the URL, or with a `host` and `port` on that one of its servers.
  template <typename Result>
  Result WithSettings(Result (*connect)(const char* const*, const char* const*, int),
                      const char* host = nullptr, const char* port = nullptr) const {
    // The URL can override the settings that come before it. Of several servers, only the primary
    // will do, since a connection stays where it is.
    const char* const keys[] = {"connect_timeout",
                                "tcp_user_timeout",
                                "application_name",
                                "client_encoding",
                                "target_session_attrs",
                                "dbname",
                                "host",
                                "port",
                                nullptr};
    const char* const values[] = {"3",          "10000", "uptier", "UTF8", "read-write",
                                  url_.c_str(), host,    port,     nullptr};
    return connect(keys, values, /*expand_dbname=*/1);
  }

  absl::Status Begin(Intent intent) override {
    RETURN_IF_ERROR(EnsureConnected());
    // Writers take turns under an advisory lock, as they do in SQLite. Each statement sees all that
    // earlier writers have committed. A reader has no idle timeout, since a backup pauses while it
    // writes its copy, and holds nobody up.
    absl::Status begun = Send(intent == Intent::kWrite
                                  ? "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT "
                                    "pg_advisory_xact_lock(1970304114, hashtext(current_schema()))"
                                  : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL "
                                    "idle_in_transaction_session_timeout = 0");
    in_transaction_ = begun.ok();
    if (!begun.ok()) connection_.reset();
    return begun;
  }

  absl::Status End(bool commit) override {
    in_transaction_ = false;
    // A COMMIT after a failed statement would roll back, and still succeed.
    if (commit && PQtransactionStatus(connection_.get()) != PQTRANS_INTRANS)
      return absl::UnavailableError(name_ + ": the transaction has failed");
    return connection_ == nullptr ? absl::OkStatus() : Send(commit ? "COMMIT" : "ROLLBACK");
  }

  // Reconnects if need be, unless a transaction is open. An idle connection becomes readable only
  // when the server closes it.
  absl::Status EnsureConnected() {
    if (in_transaction_)
      return connection_ != nullptr ? absl::OkStatus()
                                    : absl::UnavailableError(name_ + ": the connection was lost");
    pollfd socket = {PQsocket(connection_.get()), POLLIN};
    return connection_ != nullptr && poll(&socket, 1, 0) == 0 ? absl::OkStatus() : Connect();
  }

  absl::Status Send(const std::string& statements) {
    return PQsendQuery(connection_.get(), statements.c_str()) == 0 ? Lost() : Await().status();
  }

  // Waits for the statements that were sent. Returns the last one's result, or the error.
  absl::StatusOr<PgResult> Await() {
    PGconn* connection = connection_.get();
    const absl::Time deadline = absl::Now() + kLongestStatement;
    absl::Time next_ping = absl::Now() + kPingInterval;
    PgResult last(nullptr, PQclear);
    for (;;) {
      for (int unsent = 0; (unsent = PQflush(connection)) != 0 || PQisBusy(connection) != 0;) {
        pollfd socket = {PQsocket(connection),
                         static_cast<short>(unsent == 1 ? POLLIN | POLLOUT : POLLIN)};
        if (unsent < 0 || absl::Now() > deadline) return Lost();
        if (poll(&socket, 1, /*timeout=*/1000) > 0) {
          if (PQconsumeInput(connection) == 0) return Lost();
        } else if (absl::Now() > next_ping) {
          // TCP cannot detect a server that hangs, since its kernel still acknowledges every
          // packet.
          if (WithSettings(PQpingParams, PQhost(connection), PQport(connection)) ==
                  PQPING_NO_RESPONSE &&
              poll(&socket, 1, 0) == 0)
            return Silent();
          next_ping = absl::Now() + kPingInterval;
        }
      }
      PGresult* next = PQgetResult(connection);
      if (next == nullptr) break;
      last.reset(next);
    }
    if (PQstatus(connection) != CONNECTION_OK) return Lost();
    if (PQresultStatus(last.get()) != PGRES_FATAL_ERROR) return last;
    const string_view message =
        absl::NullSafeStringView(PQresultErrorField(last.get(), PG_DIAG_MESSAGE_PRIMARY));
    // SQLSTATE class 22 is a value that the server cannot store, such as text with a NUL.
    const string_view state =
        absl::NullSafeStringView(PQresultErrorField(last.get(), PG_DIAG_SQLSTATE));
    if (absl::StartsWith(state, "22")) return BadInput(message);
    // The server has become read-only. The next call looks for the primary again.
    if (state == "25006") return Lost();
    return absl::UnavailableError(absl::StrCat(name_, ": ", message));
  }

  absl::Status Lost() {
    const string_view error = connection_ == nullptr ? "" : PQerrorMessage(connection_.get());
    absl::Status status = absl::UnavailableError(
        absl::StrCat("the database is not available: ", name_, ": ",
                     error.empty() ? "it does not answer" : error.substr(0, error.find('\n'))));
    connection_.reset();
    return status;
  }

  absl::Status Silent() {
    silent_until_ = absl::Now() + kPauseAfterSilence;
    return Lost();
  }

  const std::string url_;
  std::string name_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  bool in_transaction_ = false;
  absl::Time silent_until_ = absl::InfinitePast();
};

}  // namespace

bool IsTurnedAway(const absl::Status& status) { return status.GetPayload(kTurnedAway).has_value(); }

absl::Status CheckDatabaseUrl(const std::string& url) {
  // libpq's error message is not used, since it may quote the password.
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  const bool parsed = options != nullptr;
  PQconninfoFree(options);
  if (parsed && (url.starts_with("postgresql://") || url.starts_with("postgres://")))
    return absl::OkStatus();
  return BadInput("the database must be a URL such as postgresql://USER@HOST/NAME");
}

absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url) {
  RETURN_IF_ERROR(CheckDatabaseUrl(url));
  auto database = std::make_unique<PostgresDatabase>(url);
  RETURN_IF_ERROR(database->Connect());
  return database;
}

}  // namespace uptier
