// Keeps a node's caches in step with the newest plan: paces the installs, retries those that fail,
// and notices a cache that has stopped, gone back or fallen sick.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "edge/agent/installer.h"
#include "edge/agent/pacer.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier::edge {

// The control loop of one node's caches. Not thread-safe.
class Reconciler {
 public:
  Reconciler(const AgentConfig& config, Installer& installer, const Clock& clock);

  // Installs `plan` if that is due, or checks that the caches still run the last one. Call it
  // several times a second. A null `plan` changes nothing.
  void Reconcile(const std::shared_ptr<const HeldPlan>& plan);

  // Returns the node's status for the service, with every field but the node's name.
  const v1::ReportNodeRequest& report() const { return report_; }

 private:
  void Compare(const std::shared_ptr<const HeldPlan>& plan);
  void Install();
  void CheckRunning();
  void NoteRunning();
  void NoteWarnings();
  void NoteFault();
  void NoteApplied(const HeldPlan& plan);

  Installer& installer_;
  const Clock& clock_;
  const absl::Duration least_interval_;
  ReloadPacer pacer_;

  std::shared_ptr<const HeldPlan> wanted_plan_;
  View wanted_;
  // The plan and view of the last install, whether or not that worked.
  std::shared_ptr<const HeldPlan> tried_plan_;
  View tried_;
  Change change_;  // From `tried_` to `wanted_`.
  absl::Time behind_since_;

  int failures_ = 0;
  absl::Time retry_ = absl::InfiniteFuture();
  absl::Time next_check_;
  absl::Time next_inspection_;
  absl::Time next_module_check_;
  std::string last_fault_;
  std::vector<std::string> warnings_;  // The warnings that were last logged.
  v1::ReportNodeRequest report_;
};

}  // namespace uptier::edge
