// One replica's dealings with the others, all of which go through the database.

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/os/scheduler.h"
#include "service/agents/report_relay.h"
#include "service/planning/planner.h"
#include "store/tokens.h"

namespace uptier {

// Thread-safe. Each of its jobs is for one thread.
class Replica {
 public:
  Replica(Store& store, Publisher& publisher, Planner& planner, ReportRelay& relay,
          const Latest<const Setup>& setup);

  // They must run for as long as the service does, whatever it is busy with.
  void AddJobs(Scheduler& scheduler, absl::Time now);

  // The token of the lease that it holds, or 0.
  int64_t elected() const { return elected_; }

  // Gives up the lease, so that another can take over at once.
  void Resign();

  // Brings the folder's copies of the feeds in line with the database's.
  absl::Status DownloadFeeds();
  // The reverse, for the leader. It does nothing on SQLite.
  absl::Status UploadFeeds();

  // Returns the token that has this secret, or nothing if it is unknown or revoked. On PostgreSQL
  // it answers from a copy in memory, so that queries go on while the database is down.
  absl::StatusOr<std::optional<Token>> FindToken(string_view secret);

  // Returns whether any token was ever created.
  absl::StatusOr<bool> HasTokens();

  // Brings the copy of the tokens in memory up to date. On SQLite there is none, and it does
  // nothing.
  absl::Status RefreshTokens();

  struct State {
    std::string leader;  // Empty if there is none.
    std::string error;   // Why the database cannot be used.
  };
  State state() const { return *state_.Get(); }
  const std::string& name() const { return name_; }

 private:
  // By the SHA-256 of the secret, revoked ones included.
  using Tokens = std::map<std::string, Token>;

  absl::StatusOr<std::string> RenewOrTakeLease();
  absl::Status ExchangeRelayMessages();

  Store& store_;
  Publisher& publisher_;
  Planner& planner_;
  ReportRelay& relay_;
  const Latest<const Setup>& setup_;
  const std::string name_;

  std::atomic<int64_t> elected_ = 0;
  Latest<const State> state_;
  std::optional<int64_t> relay_cursor_;

  absl::Mutex tokens_mutex_;
  std::string tokens_seen_ ABSL_GUARDED_BY(tokens_mutex_);
  Latest<const Tokens> tokens_;

  absl::Mutex feeds_mutex_;
  std::map<std::string, std::string> downloaded_
      ABSL_GUARDED_BY(feeds_mutex_);  // Digests, by name.
  std::map<std::string, std::filesystem::file_time_type> uploaded_ ABSL_GUARDED_BY(feeds_mutex_);
};

}  // namespace uptier
