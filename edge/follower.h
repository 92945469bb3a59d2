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

// A client of Watch, which reconnects for ever and resumes from the version that it holds.
// Thread-safe.
class Follower {
 public:
  struct Update {
    const HeldPlan& plan;  // The plan with the update applied.
    const v1::WatchResponse& changes;
    // The address entries that the update removed.
    std::span<const v1::Origin> removed;
  };

  // Receives each update, on the follower's thread. If it returns an error, the follower reconnects
  // and calls it again, without repeating the changes.
  using Listener = std::function<absl::Status(const Update&)>;

  // After this many failures in a row, a person should be told. The follower goes on trying.
  static constexpr int kTriesBeforeAlarm = 5;

  // Whether to follow the named origins with their purge logs, as an agent does, or with the
  // address entries, as the library does. Both have the fleet.
  enum class Scope { kSites, kSitesAndAddresses };

  Follower(const ConnectionOptions& connection, std::string pop, Scope scope, HeldPlan saved,
           Listener listener);
  ~Follower() { Stop(); }

  // Stops the thread, and returns the last plan. Not thread-safe.
  const HeldPlan& Stop();

  // Returns OK while the follower is in step with the service.
  absl::Status status() const { return *status_.Get(); }

  // Returns how many tries in a row have failed.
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
