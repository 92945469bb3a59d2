#include "service/failover/health_controller.h"

#include <algorithm>

#include "base/text.h"
#include "engine/health/quorum.h"
#include "report/phrases.h"
#include "report/transition_text.h"
#include "service/origins/origin_editor.h"

namespace uptier {
namespace {

constexpr absl::Duration kAdHocPoll = absl::Milliseconds(50);

std::vector<Event> EventsOf(std::span<const HealthTransition> transitions, const Plan& plan,
                            bool enforced) {
  std::vector<Event> events;
  for (const HealthTransition& transition : transitions) {
    const TransitionText text = Describe(transition, plan.pops());
    if (!text.kind.empty())
      events.push_back({.kind = text.kind,
                        .subject = text.subject,
                        .enforced = enforced,
                        .action = text.action,
                        .evidence = text.evidence});
  }
  return events;
}

std::string Summarise(std::span<const Event> events) {
  std::vector<std::string> parts;
  for (const Event& event : events) parts.push_back(absl::StrCat(event.kind, " ", event.subject));
  return parts.empty() ? "attendance" : SomeOf({parts.begin(), parts.end()}, 4);
}

// Removes the transitions that `wanted` accepts from `transitions`, and returns them.
std::vector<HealthTransition> Extract(std::vector<HealthTransition>& transitions,
                                      const auto& wanted) {
  const auto taken = std::ranges::stable_partition(transitions, std::not_fn(wanted));
  std::vector<HealthTransition> extracted(std::make_move_iterator(taken.begin()),
                                          std::make_move_iterator(taken.end()));
  transitions.erase(taken.begin(), taken.end());
  return extracted;
}

bool IsCoverageChange(const HealthTransition& transition) {
  return transition.kind == HealthTransition::Kind::kWitnessed ||
         transition.kind == HealthTransition::Kind::kUnwitnessed;
}

}  // namespace

void HealthController::RefreshSnapshot(const Plan& plan) {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const FailoverConfig& config = setup->config.failover;
  check_results_.set_policy(config.policy);
  check_results_.Expire(clock_.Now());
  std::erase_if(ad_hoc_checks_, [&](const auto& entry) {
    return entry.second.deadline + config.policy.interval < clock_.Now();
  });
  if (config.pops == kEnforced) health_ = plan.health();
  health_.witnessed = plan.health().witnessed;

  const WitnessSet witness_set = MakeWitnessSet(plan.pops(), config.witnesses);
  Snapshot next = {plan.version(), witness_set,
                   CheckAssignments(plan, witness_set, check_results_.Present()), health_};
  for (const MergedResult& report : check_results_.SelfReports(witness_set))
    next.isolated[FoldCase(report.witness->name)] = !report.up();
  snapshot_ = std::make_shared<const Snapshot>(std::move(next));
}

std::shared_ptr<const HealthController::Snapshot> HealthController::snapshot() {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const absl::MutexLock lock(&mutex_);
  if (snapshot_ == nullptr || snapshot_->version < plan->version()) RefreshSnapshot(*plan);
  return snapshot_;
}

void HealthController::RefreshAssignments() {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const absl::MutexLock lock(&mutex_);

  // The evaluator is reset, or its timers would keep running while it sees no results.
  evaluator_ = {};

  RefreshSnapshot(*plan);
}

absl::Status HealthController::Evaluate() {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  std::shared_ptr<const Snapshot> snapshot;  // The transitions' evidence points into it.
  std::vector<HealthTransition> transitions;
  {
    const absl::MutexLock lock(&mutex_);
    RefreshSnapshot(*plan);
    snapshot = snapshot_;
    transitions =
        evaluator_.Evaluate({*plan, snapshot->witness_set, check_results_}, health_, clock_.Now());
    for (const HealthTransition& transition : transitions) transition.ApplyTo(health_);
  }
  const std::vector<HealthTransition> admissions =
      Extract(transitions, [](const HealthTransition& transition) {
        return transition.kind == HealthTransition::Kind::kServerAdmitted;
      });
  const std::vector<HealthTransition> origin_transitions =
      Extract(transitions, std::mem_fn(&HealthTransition::concerns_origin));
  absl::Status status = ActOnPops(std::move(transitions), *plan, setup->config.failover);
  status.Update(AdmitServers(admissions, *plan));
  // A contour's own service takes its switches from the main one. Otherwise the two could disagree,
  // and an origin's main server and standby could both accept writes.
  if (setup->config.contour.follow.empty())
    origin_failover_.SetRequired(origin_transitions, *plan, *setup);
  return status;
}

absl::Status HealthController::ActOnPops(std::vector<HealthTransition> transitions,
                                         const Plan& plan, const FailoverConfig& config) {
  if (!config.admission) std::erase_if(transitions, IsCoverageChange);
  std::vector<Event> events = EventsOf(transitions, plan, config.pops == kEnforced);
  if (config.pops == kShadow) std::erase_if(transitions, std::not_fn(IsCoverageChange));
  if (!transitions.empty()) {
    RETURN_IF_ERROR(planner_.EditOperatorState(
        {.actor = "witnesses",
         .action = "witnesses",
         .detail = config.pops == kShadow ? Summarise({}) : Summarise(events)},
        [&](OperatorState& operator_state, const Measurements&) {
          for (const HealthTransition& transition : transitions)
            transition.ApplyTo(operator_state.health);
          return absl::OkStatus();
        },
        Author::kLeader));
  }
  events_.Record(events);
  return absl::OkStatus();
}

absl::Status HealthController::AdmitServers(std::span<const HealthTransition> transitions,
                                            const Plan& plan) {
  if (transitions.empty()) return absl::OkStatus();
  return EditOriginsAsLeader(
      publisher_, {}, "origin admitted", "witnesses", clock_.Now(), [&](OriginEditor& editor) {
        for (const HealthTransition& transition : transitions) {
          const OriginId id = plan.overrides().origins.Find({.hostname = transition.subject})->id();
          if (absl::Status status = editor.Admit(id, transition.object);
              !status.ok() && !absl::IsNotFound(status))
            return status;
        }
        return absl::OkStatus();
      });
}

std::vector<CheckTarget> HealthController::TargetsFor(const Observer& observer,
                                                      std::optional<CheckTarget::Part> only) {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const absl::MutexLock lock(&mutex_);
  // Only newcomers need the newest plan. For other parts the last evaluation's snapshot will do,
  // however many hints have been set since.
  if (snapshot_ == nullptr ||
      (only == CheckTarget::Part::kNewcomers && snapshot_->version < plan->version()))
    RefreshSnapshot(*plan);
  std::vector<CheckTarget> targets;
  const auto witness = snapshot_->witness_set.find(observer.witness);
  if (witness == snapshot_->witness_set.end()) return targets;
  for (const CheckTarget* assigned : snapshot_->assignments.For(observer, witness->second)) {
    if (assigned->part == only.value_or(assigned->part)) targets.push_back(*assigned);
  }
  for (const auto& [subject, ad_hoc] : ad_hoc_checks_) {
    if (only.value_or(CheckTarget::Part::kPops) == CheckTarget::Part::kPops &&
        !ad_hoc.answers.contains(observer.witness))
      targets.push_back(ad_hoc.target);
  }
  return targets;
}

void HealthController::RecordResults(const Observer& observer, std::vector<CheckResult> results,
                                     std::optional<bool> isolated, absl::Time asked) {
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = clock_.Now();
  // `asked` may come from another replica, whose clock is a little ahead.
  if (snapshot_ == nullptr || absl::AbsDuration(now - asked) > check_results_.policy().lifetime())
    return;
  for (const CheckResult& result : results) {
    if (const auto ad_hoc = ad_hoc_checks_.find(result.subject); ad_hoc != ad_hoc_checks_.end())
      ad_hoc->second.answers.emplace(observer.witness, result);
  }
  const CheckAssignments& assigned = snapshot_->assignments;
  std::erase_if(results, [&](const CheckResult& result) { return !assigned.Has(result.subject); });
  check_results_.Note(observer, results, isolated, std::min(asked, now));
}

bool HealthController::LooksDown(const std::string& subject) {
  const absl::MutexLock lock(&mutex_);
  if (snapshot_ == nullptr) return false;
  const Quorum quorum(check_results_.MergedOn(subject, snapshot_->witness_set));
  return quorum.not_up > quorum.up;
}

void HealthController::StartAdHocCheck(CheckTarget ad_hoc) {
  const absl::MutexLock lock(&mutex_);
  const std::string subject = ad_hoc.subject;
  ad_hoc_checks_[subject] = {std::move(ad_hoc),
                             clock_.Now() + 2 * check_results_.policy().interval};
}

HealthController::Answers HealthController::AwaitAdHocCheck(const std::string& subject,
                                                            const absl::Notification& stop) {
  const std::shared_ptr<const Snapshot> present = snapshot();
  for (bool stopped = false;; stopped = !clock_.Sleep(kAdHocPoll, stop)) {
    const absl::MutexLock lock(&mutex_);
    const auto ad_hoc = ad_hoc_checks_.find(subject);
    if (ad_hoc == ad_hoc_checks_.end()) return {};
    const auto has_answered = [&](const auto& witness) {
      return ad_hoc->second.answers.contains(witness.first);
    };
    if (stopped || clock_.Now() > ad_hoc->second.deadline ||
        std::ranges::all_of(present->isolated, has_answered)) {
      return std::move(ad_hoc_checks_.extract(ad_hoc).mapped().answers);
    }
  }
}

}  // namespace uptier
