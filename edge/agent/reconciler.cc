#include "edge/agent/reconciler.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/os/log.h"

namespace uptier::edge {
namespace {

constexpr absl::Duration kLongestCheckInterval = absl::Seconds(5);
constexpr absl::Duration kInspectionInterval = absl::Seconds(2);
constexpr int kMostDoublings = 5;

}  // namespace

Reconciler::Reconciler(const AgentConfig& config, Installer& installer, const Clock& clock)
    : installer_(installer),
      clock_(clock),
      least_interval_(config.least_reload_interval),
      pacer_(config.least_reload_interval, config.stagger, config.node) {}

void Reconciler::Reconcile(const std::shared_ptr<const HeldPlan>& plan) {
  if (clock_.Now() >= next_module_check_) {
    const bool changed = installer_.FindModules();
    next_module_check_ = clock_.Now() + kInspectionInterval;
    // While the module served, `plan` was allowed to lag. The next call brings the newest.
    if (changed && !installer_.has_module()) return;
  }
  if (plan == nullptr) return;  // Whatever is installed stays.
  if (plan != wanted_plan_ || installer_.bypassed() != wanted_.bypassed ||
      installer_.has_module() != wanted_.has_module())
    Compare(plan);

  const absl::Time now = clock_.Now();
  const bool at_once = tried_plan_ == nullptr || wanted_.bypassed != tried_.bypassed ||
                       wanted_.has_module() != tried_.has_module();
  if (at_once || now >= retry_ || (!change_.empty() && now >= pacer_.Due(change_, behind_since_))) {
    Install();
  } else if (now >= next_check_) {
    CheckRunning();
  }
  // A cache that has yet to run is not at fault.
  if (report_.applied_version() > 0 && now >= next_inspection_) {
    installer_.AdjustSettings();
    NoteFault();
    if (failures_ == 0) NoteWarnings();
    next_inspection_ = clock_.Now() + kInspectionInterval;
  }
}

void Reconciler::Compare(const std::shared_ptr<const HeldPlan>& plan) {
  Warnings logged_by_install;
  wanted_plan_ = plan;
  wanted_ = installer_.ViewOf(*plan, logged_by_install);
  if (change_.empty()) behind_since_ = clock_.Now();
  change_ = Change::Between(tried_, wanted_);
  if (change_.empty() && tried_plan_ != nullptr && wanted_.has_module() == tried_.has_module()) {
    tried_plan_ = plan;
    if (failures_ == 0) NoteApplied(*plan);
  }
}

void Reconciler::Install() {
  const absl::Time began = clock_.Now();
  Warnings warnings;
  const absl::StatusOr<bool> reloaded = installer_.Install(*wanted_plan_, warnings);
  const absl::Time now = clock_.Now();
  if (warnings.Lines() != std::exchange(warnings_, warnings.Lines())) LogWarnings(warnings);

  // The first install counts against no zone.
  if (reloaded.value_or(true)) pacer_.Reloaded(tried_plan_ == nullptr ? Change() : change_, now);
  tried_plan_ = wanted_plan_;
  tried_ = wanted_;
  change_ = {};
  next_check_ = now + std::min(least_interval_, kLongestCheckInterval);

  if (!reloaded.ok()) {
    retry_ = now + least_interval_ * (1 << std::min(failures_++, kMostDoublings));
    report_.set_error(std::string(reloaded.status().message()));
    Log(absl::IsUnavailable(reloaded.status()) ? Level::kWarning : Level::kError, "install.failed",
        {{"version", wanted_plan_->version}, {"error", report_.error()}});
    return;
  }
  if (*reloaded) {
    Log(Level::kInfo, "reloaded",
        {{"version", wanted_plan_->version},
         {"sites", wanted_plan_->sites.size()},
         {"ms", absl::ToInt64Milliseconds(now - began)}});
  }
  NoteRunning();
}

void Reconciler::CheckRunning() {
  const bool running = installer_.IsRunning();
  next_check_ = clock_.Now() + std::min(least_interval_, kLongestCheckInterval);
  if (running && failures_ > 0) {
    Log(Level::kInfo, "confirmed", {{"version", tried_plan_->version}});
    NoteRunning();
  } else if (!running && failures_ == 0) {
    retry_ = clock_.Now();
  }
}

void Reconciler::NoteRunning() {
  NoteWarnings();
  NoteApplied(*tried_plan_);
}

void Reconciler::NoteWarnings() {
  // A configuration that the cache refuses is not the one that it runs, so the last report stands.
  absl::StatusOr<ConfigWarnings> found = installer_.FindConfigWarnings(tried_);
  if (!found.ok()) return;
  if (!warnings_.empty()) found->notes.push_back(warnings_.front());
  const std::string text = absl::StrJoin(found->notes, "; ");
  if (!text.empty() && text != report_.warning())
    Log(Level::kWarning, "cache.doubted", {{"message", text}});
  report_.set_warning(text);
  report_.set_ignores_purges(found->ignores_purges);
}

// A fault must be found twice in a row, so that a quick restart takes no node out of the plan.
void Reconciler::NoteFault() {
  const std::string fault = installer_.FindFault();
  const bool confirmed = std::exchange(last_fault_, fault) == fault || fault.empty();
  if (!confirmed || fault == report_.fault()) return;
  fault.empty() ? Log(Level::kInfo, "cache.well")
                : Log(Level::kError, "cache.sick", {{"error", fault}});
  report_.set_fault(fault);
}

void Reconciler::NoteApplied(const HeldPlan& plan) {
  failures_ = 0;
  retry_ = absl::InfiniteFuture();
  report_.set_applied_version(plan.version);
  report_.set_state_id(plan.state_id);
  report_.set_bypassed(tried_.bypassed);
  report_.set_has_module(tried_.has_module());
  report_.clear_error();
}

}  // namespace uptier::edge
