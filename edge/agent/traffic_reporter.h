// Takes the counts of the caches' modules, and reports each to the service once.

#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "base/os/clock.h"
#include "edge/agent/config.h"
#include "edge/table/counters.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier::edge {

// Thread-safe, but only one thread may call Report.
class TrafficReporter {
 public:
  static constexpr absl::Duration kHarvestInterval = absl::Milliseconds(500);
  static constexpr absl::Duration kReportInterval = absl::Seconds(5);
  static constexpr absl::Duration kPeersQuietAfter = absl::Seconds(30);

  // All that has been counted since the agent started, by `event` and `result`.
  struct Totals {
    std::map<std::pair<std::string, std::string>, table::Counts> counts;
    uint64_t dropped = 0;  // Events that found no room, in the file or in the agent.
  };

  TrafficReporter(const AgentConfig& config, const Clock& clock);

  // Takes the counts from the file, which it makes if need be. Call it every kHarvestInterval.
  absl::Status Harvest();

  // Sends what has been harvested, in batches. One that fails is sent again, unchanged, by the next
  // call.
  absl::Status Report(absl::FunctionRef<absl::Status(const v1::ReportTrafficRequest&)> send);

  Totals totals() const;

  // Returns ReportNodeRequest's `serves_peers`.
  bool ServesPeers() const;

 private:
  void Take(std::string_view name, const table::Counts& counts)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Moves rows into a new batch, and returns whether any are left.
  bool MakeBatch();

  const std::string node_;
  const std::optional<gid_t> writers_;
  const Clock& clock_;
  const std::string series_;

  mutable absl::Mutex mutex_;
  table::Counters counters_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, table::Counts, std::less<>> rows_ ABSL_GUARDED_BY(mutex_);
  google::protobuf::RepeatedPtrField<v1::ReportTrafficRequest::Timing> timings_
      ABSL_GUARDED_BY(mutex_);
  absl::Time rows_since_ ABSL_GUARDED_BY(mutex_);  // When the oldest of `rows_` was counted.
  Totals totals_ ABSL_GUARDED_BY(mutex_);
  absl::Time served_peer_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();

  uint64_t batches_ = 0;
  std::optional<v1::ReportTrafficRequest> unsent_;
  absl::Time unsent_since_;
};

}  // namespace uptier::edge
