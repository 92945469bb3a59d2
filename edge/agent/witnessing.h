// An agent's work as a witness: it fetches its check assignments, checks the targets, and reports
// the check results. A *newcomer* is a new PoP or origin address that takes no traffic until
// witnesses have reached it.

#pragma once

#include <atomic>
#include <string>

#include "base/os/clock.h"
#include "base/os/scheduler.h"
#include "edge/agent/config.h"
#include "edge/connection.h"

namespace uptier::edge {

class Witnessing {
 public:
  Witnessing(const AgentConfig& config, Connection& service) : config_(config), service_(service) {}

  // Adds the jobs to `scheduler`, which this object must outlive.
  void AddJobs(Scheduler& scheduler, absl::Time now);

  // Has the newcomers checked now, ahead of their next interval. Thread-safe.
  void ExpectNewcomers() { newcomers_ = true; }

 private:
  // Fetches, checks and reports one `part`, as in GetDutyRequest. Returns the check interval.
  absl::StatusOr<absl::Duration> CheckPart(const char* part);

  const AgentConfig& config_;
  Connection& service_;

  std::atomic<bool> newcomers_ = false;

  // What the service last said of the two parts that are usually empty.
  std::atomic<bool> no_origins_ = false;
  std::atomic<bool> no_newcomers_ = false;

  std::atomic<uint64_t> turns_ = 0;
  int failures_ = 0;  // Consecutive failures of the part "pops".
};

}  // namespace uptier::edge
