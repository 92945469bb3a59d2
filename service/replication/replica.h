// The work that a replica does to cooperate with the others, all of it through the database:
// electing a leader, following new plan versions, and sharing tokens, reports, samples and feeds.

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/endpoint.h"
#include "base/os/scheduler.h"
#include "service/agents/report_relay.h"
#include "service/planning/planner.h"
#include "store/tokens.h"

namespace uptier {

// This process as one of the replicas. Thread-safe, but each of its jobs must run on one thread at
// a time.
class Replica {
 public:
  Replica(Store& store, Publisher& publisher, Planner& planner, ReportRelay& relay,
          const Latest<const Setup>& setup, const Clock& clock);

  // Adds the replica's recurring jobs. They must keep running for as long as the service does,
  // whatever else it is busy with.
  void AddJobs(Scheduler& scheduler, absl::Time now);

  // Returns the token of the lease that this replica holds, or 0 if it holds none.
  int64_t elected() const { return elected_; }

  // Returns whether a whole lease has passed since the database last answered. Another replica may
  // then lead, and this one's plan may be outdated. It is never so on SQLite.
  bool cut_off() const;

  // Returns whether this replica acts as the leader, under a lease that cannot have ended yet.
  bool leads() const { return store_.leads() && !cut_off(); }

  // Returns why writes are refused, or "" if they are not.
  std::string database_error() const;

  // Sets the ports to which the other replicas refer callers while this one leads.
  void SetAddress(const Endpoint& grpc, const Endpoint& http);

  // Gives up the lease, so that another can take over at once.
  void Resign();

  // Copies the feed files that have changed from the database to the state folder, and has the
  // planner adopt them.
  absl::Status DownloadFeeds();
  // Copies the feed files that have changed from the state folder to the database. Only the leader
  // may. On SQLite it does nothing.
  absl::Status UploadFeeds();

  // Returns the token that has this secret, or nullopt if it is unknown or revoked. On PostgreSQL
  // it answers from a copy in memory, so that queries go on while the database is down.
  absl::StatusOr<std::optional<Token>> FindToken(string_view secret);

  // Returns whether any token was ever created.
  absl::StatusOr<bool> HasTokens();

  // Brings the copy of the tokens in memory up to date. On SQLite there is none, and it does
  // nothing.
  absl::Status RefreshTokens();

  // What the last attempt to renew or take the lease found.
  struct State {
    std::string leader;          // Empty if there is none.
    std::string error;           // Why the database cannot be used, or empty.
    bool turned_away = false;    // See IsTurnedAway.
    std::string leader_address;  // Empty until the leader has stored it.
  };
  State state() const { return *state_.Get(); }
  const std::string& name() const { return name_; }

 private:
  // Tokens by the SHA-256 of their secret, including revoked ones.
  using Tokens = std::map<std::string, Token>;

  // Renews or takes the lease, and updates state().
  void CheckLease();

  // Returns the leader's name, or "" if it is not known.
  absl::StatusOr<std::string> RenewOrTakeLease();
  void StepDown();

  // On the leader, stores its address, unless the database has that already.
  absl::Status ShareAddress();

  absl::Status ExchangeRelayMessages();

  Store& store_;
  Publisher& publisher_;
  Planner& planner_;
  ReportRelay& relay_;
  const Latest<const Setup>& setup_;
  const Clock& clock_;
  const std::string name_;
  Latest<const std::string> address_;  // Null until the ports are open.

  std::atomic<int64_t> elected_ = 0;
  // When the last check of the lease that the database answered began.
  std::atomic<int64_t> answered_micros_;
  Latest<const State> state_;
  std::optional<int64_t> relay_cursor_;

  absl::Mutex tokens_mutex_;
  std::string tokens_seen_ ABSL_GUARDED_BY(tokens_mutex_);
  Latest<const Tokens> tokens_;

  absl::Mutex feeds_mutex_;

  // The digest of each feed file that was downloaded, by name.
  std::map<std::string, std::string> downloaded_ ABSL_GUARDED_BY(feeds_mutex_);

  std::map<std::string, std::filesystem::file_time_type> uploaded_ ABSL_GUARDED_BY(feeds_mutex_);
};

}  // namespace uptier
