// An agent's probing: it asks the service what to probe, probes it, and reports the samples.

#pragma once

#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "base/os/scheduler.h"
#include "base/warnings.h"
#include "edge/agent/config.h"
#include "probes/prober/probe_schedule.h"
#include "uptier/v1/fleet.pb.h"
#include "uptier/v1/probes.pb.h"

namespace uptier::edge {

// The jobs that fetch the assignment, send probes and report samples. Thread-safe.
class Probing {
 public:
  Probing(const AgentConfig& config, Connection& service, const Clock& clock)
      : config_(config), service_(service), clock_(clock), schedule_(config.probes_per_second) {}

  // Adds the jobs to `scheduler`, which this object must outlive.
  void AddJobs(Scheduler& scheduler);

 private:
  absl::Duration FetchAssignment();
  absl::Duration ProbeOne();
  void SendSamples();

  const AgentConfig& config_;
  Connection& service_;
  const Clock& clock_;
  ProbeSchedule schedule_;
  std::string last_error_;  // Only FetchAssignment uses it.

  absl::Mutex mutex_;
  std::vector<v1::Sample> unsent_ ABSL_GUARDED_BY(mutex_);
};

// Returns the probe tasks of `assignment`. Each origin that the assignment's own address rules
// refuse is left out, with a warning.
std::vector<ProbeTask> TasksOf(const v1::GetAssignmentResponse& assignment, Warnings& warnings);

}  // namespace uptier::edge
