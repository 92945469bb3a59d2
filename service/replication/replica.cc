#include "service/replication/replica.h"

#include <unistd.h>

#include <array>

#include "base/os/digest.h"
#include "base/os/log.h"
#include "ipranges/fetch/folder.h"
#include "store/sql/postgres_database.h"

namespace uptier {
namespace {

constexpr absl::Duration kSyncInterval = absl::Milliseconds(50);
constexpr absl::Duration kExchangeInterval = absl::Milliseconds(100);
constexpr absl::Duration kSlowJobInterval = absl::Milliseconds(500);
constexpr int kRenewalsPerLease = 10;

std::string MachineName() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

// Returns `bound` as another machine can call it.
std::string Callable(Endpoint bound) {
  if (bound.host == "0.0.0.0" || bound.host == "::") bound.host = MachineName();
  return bound.ToString();
}

// Returns a name made of the hostname and the process id, with a random suffix since containers may
// share both.
std::string MakeReplicaName() {
  return absl::StrCat(MachineName(), "/", getpid(), "/", RandomHex(2).value_or(""));
}

// Returns a job that runs `work` every `interval`. It logs only the first of a series of errors.
Scheduler::Job Repeating(absl::Duration interval, const char* event,
                         std::function<absl::Status()> work) {
  return [interval, event, work = std::move(work),
          last = absl::Status()](const absl::Notification&) mutable {
    const absl::Status status = work();
    if (!status.ok() && last.ok()) Log(Level::kWarning, event, {{"error", status.message()}});
    last = status;
    return status.ok() ? interval : kSlowJobInterval;
  };
}

}  // namespace

Replica::Replica(Store& store, Publisher& publisher, Planner& planner, ReportRelay& relay,
                 const Latest<const Setup>& setup, const Clock& clock)
    : store_(store),
      publisher_(publisher),
      planner_(planner),
      relay_(relay),
      setup_(setup),
      clock_(clock),
      name_(MakeReplicaName()),
      answered_micros_(absl::ToUnixMicros(clock.Now())) {
  state_.Set(std::make_shared<const State>());
  tokens_.Set(std::make_shared<const Tokens>());
}

void Replica::AddJobs(Scheduler& scheduler, absl::Time now) {
  scheduler.Add(now, [this](const absl::Notification&) {
    CheckLease();
    return setup_.Get()->config.lease / kRenewalsPerLease;
  });
  scheduler.Add(now,
                Repeating(kSyncInterval, "replica.behind", [this] { return publisher_.Sync(); }));
  scheduler.Add(now,
                Repeating(kExchangeInterval, "tokens.stale", [this] { return RefreshTokens(); }));
  scheduler.Add(
      now, Repeating(kExchangeInterval, "mail.failed", [this] { return ExchangeRelayMessages(); }));
  scheduler.Add(
      now, Repeating(kExchangeInterval, "address.not_shared", [this] { return ShareAddress(); }));
  scheduler.Add(now, Repeating(kSlowJobInterval, "samples.not_shared",
                               [this] { return planner_.ShareSamples(); }));
  scheduler.Add(now, Repeating(kSlowJobInterval, "feeds.not_shared", [this] {
                  if (elected_ != 0) return store_.leads() ? UploadFeeds() : absl::OkStatus();
                  RETURN_IF_ERROR(planner_.ReadLastRound());
                  return DownloadFeeds();
                }));
}

bool Replica::cut_off() const {
  return store_.shared() &&
         clock_.Now() > absl::FromUnixMicros(answered_micros_) + setup_.Get()->config.lease;
}

std::string Replica::database_error() const {
  const std::string lost = state().error;
  return lost.empty() ? store_.write_error() : lost;
}

void Replica::SetAddress(const Endpoint& grpc, const Endpoint& http) {
  address_.Set(std::make_shared<const std::string>(
      absl::StrCat(Callable(grpc), " (gRPC) and ", Callable(http), " (HTTP)")));
}

absl::Status Replica::ShareAddress() {
  const std::shared_ptr<const std::string> address = address_.Get();
  if (address == nullptr || !store_.leads() || state().leader_address == *address)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string stored,
                   store_.Read([&](Database& db) { return ReadLeaderAddress(db, name_); }));
  if (stored == *address) return absl::OkStatus();
  return store_.Write([&](Database& db) {
    RETURN_IF_ERROR(store_.CheckFence(db));
    return WriteLeaderAddress(db, name_, *address);
  });
}

void Replica::CheckLease() {
  const absl::Time began = clock_.Now();
  const absl::StatusOr<std::string> leader = RenewOrTakeLease();
  State next = {leader.value_or(""), std::string(leader.status().message()),
                IsTurnedAway(leader.status())};
  if (leader.ok()) {
    answered_micros_ = absl::ToUnixMicros(began);
    next.leader_address =
        store_.Read([&](Database& db) { return ReadLeaderAddress(db, *leader); }).value_or("");
  } else if (elected_ != 0 && cut_off()) {
    StepDown();
  }
  if (const State before = state(); before.error.empty() != next.error.empty()) {
    leader.ok() ? Log(Level::kInfo, "database.back")
                : Log(Level::kError, "database.lost", {{"error", next.error}});
  }
  state_.Set(std::make_shared<const State>(std::move(next)));
}

void Replica::StepDown() {
  store_.set_fencing_token(0);
  Log(Level::kWarning, "leader.deposed", {{"token", elected_.exchange(0)}});
}

absl::StatusOr<std::string> Replica::RenewOrTakeLease() {
  const absl::Duration length = setup_.Get()->config.lease;
  if (elected_ != 0) {
    // Renewing uses a read connection, outside a transaction, so that it never waits behind a long
    // write.
    ASSIGN_OR_RETURN(const bool renewed,
                     store_.Read([&](Database& db) { return RenewLease(db, elected_, length); }));
    if (renewed) return name_;
    StepDown();
  }
  ASSIGN_OR_RETURN(const Lease lease, store_.Read(ReadLease));
  if (lease.live) return lease.holder;
  ASSIGN_OR_RETURN(elected_,
                   store_.WriteAndGet([&](Database& db) { return TakeLease(db, name_, length); }));
  return elected_ != 0 ? name_ : "";
}

void Replica::Resign() {
  if (elected_ == 0) return;
  // If this fails, the lease runs out.
  store_
      .Read(
          [&](Database& db) { return RenewLease(db, elected_.exchange(0), absl::ZeroDuration()); })
      .IgnoreError();
}

absl::Status Replica::ExchangeRelayMessages() {
  if (const std::vector<RelayMessage> messages = relay_.TakeOutbox(); !messages.empty()) {
    RETURN_IF_ERROR(
        store_.Write([&](Database& db) { return SendRelayMessages(db, name_, messages); }));
  }
  ASSIGN_OR_RETURN(const std::vector<RelayMessage> messages, store_.Read([&](Database& db) {
    return ReceiveRelayMessages(db, name_, relay_cursor_);
  }));
  for (const RelayMessage& message : messages) relay_.Deliver(message);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Token>> Replica::FindToken(string_view secret) {
  if (store_.shared()) {
    const std::shared_ptr<const Tokens> known = tokens_.Get();
    if (const auto found = known->find(Sha256(secret)); found != known->end())
      return found->second.revoked ? std::nullopt : std::optional(found->second);
    if (!state().error.empty()) return std::nullopt;
  }
  ASSIGN_OR_RETURN(std::optional<Token> token,
                   store_.Read([&](Database& db) { return uptier::FindToken(db, secret); }));
  // A token that another replica made a moment ago is not in memory yet. It is accepted only once
  // it is, so that a token which has worked here goes on working if the database fails next.
  if (token) RETURN_IF_ERROR(RefreshTokens());
  return token;
}

absl::StatusOr<bool> Replica::HasTokens() {
  if (!tokens_.Get()->empty()) return true;
  return store_.Read(AnyTokenWasCreated);
}

absl::Status Replica::RefreshTokens() {
  if (!store_.shared()) return absl::OkStatus();
  const absl::MutexLock lock(&tokens_mutex_);
  ASSIGN_OR_RETURN(std::string summary, store_.Read(SummariseTokens));
  if (summary == tokens_seen_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Token> listed, store_.Read(ListTokens));
  auto tokens = std::make_shared<Tokens>();
  for (const Token& token : listed) tokens->emplace(token.sha256, token);
  tokens_.Set(std::move(tokens));
  tokens_seen_ = std::move(summary);
  return absl::OkStatus();
}

absl::Status Replica::UploadFeeds() {
  if (!store_.shared()) return absl::OkStatus();
  const absl::MutexLock lock(&feeds_mutex_);
  const FeedFolder folder(store_.folder().feeds());
  for (const FeedSource& source : setup_.Get()->config.ActiveFeeds()) {
    for (const Path& file : {folder.FileOf(source), folder.StateOf(source)}) {
      std::error_code missing;
      const auto written = last_write_time(file, missing);
      if (missing || uploaded_[file] == written) continue;
      ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file));
      RETURN_IF_ERROR(store_.Write([&](Database& db) {
        RETURN_IF_ERROR(store_.CheckFence(db));
        return PutFeedFile(db, file.filename().string(), bytes);
      }));
      uploaded_[file] = written;
      downloaded_.erase(file.filename());
    }
  }
  return absl::OkStatus();
}

absl::Status Replica::DownloadFeeds() {
  const absl::MutexLock lock(&feeds_mutex_);
  ASSIGN_OR_RETURN(const auto digests, store_.Read(ListFeedFiles));
  bool changed = false;
  for (const auto& entry : digests) {
    if (downloaded_[entry.first] == entry.second) continue;
    ASSIGN_OR_RETURN(const std::string bytes,
                     store_.Read([&](Database& db) { return GetFeedFile(db, entry.first); }));
    RETURN_IF_ERROR(MakeFolder(store_.folder().feeds(), Access::kEveryone));
    RETURN_IF_ERROR(
        WriteFile(store_.folder().feeds() / Path(entry.first).filename(), bytes, Access::kOwner));
    downloaded_[entry.first] = entry.second;
    changed = true;
  }
  return changed ? planner_.AdoptFeed("the leader") : absl::OkStatus();
}

}  // namespace uptier
