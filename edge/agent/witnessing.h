// An agent's part as a witness: it asks what to check, checks it, and says what it saw.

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

  // It must outlive the scheduler.
  void AddJobs(Scheduler& scheduler, absl::Time now);

  // Has it check what waits to be admitted, ahead of its next turn. Thread-safe.
  void ExpectNewcomers() { newcomers_ = true; }

 private:
  // Gives the interval. `part` is as in GetDutyRequest.
  absl::StatusOr<absl::Duration> TakeTurn(const char* part);

  const AgentConfig& config_;
  Connection& service_;

  std::atomic<bool> newcomers_ = false;

  std::atomic<uint64_t> turns_ = 0;
  int failures_ = 0;  // In a row, of the turns for PoPs.
};

}  // namespace uptier::edge
