// What each node's agent last reported about itself. Reports are kept in memory only, since agents
// soon repeat them.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

namespace uptier {

// An agent's status, with the time at which the service received it.
struct NodeReport {
  absl::Time time;
  uint64_t applied_version = 0;
  bool bypassed = false;
  bool ignores_purges = false;
  std::string error;
  std::string warning;
  std::string fault;
  bool has_module = false;
  bool serves_peers = false;
};

// The latest NodeReport of each node, by node name. Thread-safe.
class NodeStatusTable {
 public:
  void Note(const std::string& node, NodeReport report) {
    const absl::MutexLock lock(&mutex_);
    reports_[node] = std::move(report);
  }

  std::optional<NodeReport> Find(const std::string& node) const {
    const absl::MutexLock lock(&mutex_);
    const auto found = reports_.find(node);
    return found == reports_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  mutable absl::Mutex mutex_;
  std::map<std::string, NodeReport> reports_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
