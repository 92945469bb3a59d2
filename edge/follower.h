// Keeps a PoP's copy of the plan current, on a thread of its own.

#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <string>
#include <thread>

#include "absl/synchronization/notification.h"
#include "base/latest.h"
#include "edge/connection.h"
#include "edge/held_plan.h"

namespace uptier::edge {

// It reconnects for ever, and resumes from the version that it holds. Thread-safe.
class Follower {
 public:
  struct Update {
    const HeldPlan& plan;  // With the update applied.
    const v1::WatchResponse& changes;
    std::span<const v1::Origin> removed;
  };

  // Runs on the follower's thread. After an error it is called again, with no changes.
  using Listener = std::function<absl::Status(const Update&)>;

  // It goes on trying after this many, but by then a person should know.
  static constexpr int kTriesBeforeAlarm = 5;

  enum class Scope { kSites, kSitesAndAddresses };

  Follower(const ConnectionOptions& connection, std::string pop, Scope scope, HeldPlan saved,
           Listener listener);
  ~Follower() { Stop(); }

  // Ends the following, and gives the last plan. Not thread-safe.
  const HeldPlan& Stop();

  // OK while it is in step with the service.
  absl::Status status() const { return *status_.Get(); }

  // Tries in a row that have failed.
  int failures() const { return failures_; }

 private:
  void Run();
  absl::Status WatchOnce();
  absl::Status Adopt(const v1::WatchResponse& update);

  Connection connection_;
  const std::string pop_;
  const Scope scope_;
  const Listener listener_;
  HeldPlan plan_;
  Latest<const absl::Status> status_;
  std::atomic<int> failures_ = 0;
  absl::Notification stop_;
  std::thread thread_;
};

}  // namespace uptier::edge
