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
    const bool expected = transition.kind == HealthTransition::Kind::kCut &&
                          plan.health().unreached.contains(transition.object);
    if (!text.kind.empty() && !expected)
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
         transition.kind == HealthTransition::Kind::kUnwitnessed ||
         transition.kind == HealthTransition::Kind::kReached;
}

}  // namespace

HealthController::Roster::Roster(const Plan& plan, std::shared_ptr<const Setup> current,
                                 std::vector<Observer> agents, const Roster* earlier)
    : version(plan.version()),
      setup(std::move(current)),
      present(std::move(agents)),
      witness_set(MakeWitnessSet(plan.pops(), setup->config.failover.witnesses)),
      assignments(plan, witness_set, present,
                  earlier != nullptr && earlier->setup == setup && earlier->present == present
                      ? &earlier->assignments
                      : nullptr),
      guard(plan.deployment().Guard()) {}

void HealthController::AdoptHealth(const Health& published) {
  // The health that shadow mode has found was never in the plan, so nobody has cleared it.
  if (snapshot_ != nullptr && snapshot_->roster->setup->config.failover.pops == kEnforced) {
    for (const auto& [pop, outage] : health_.pops) {
      if (!published.pops.contains(pop)) check_results_.DropFailuresOf(pop, clock_.Now());
    }
    for (const Cut& cut : health_.cuts) {
      if (!published.cuts.contains(cut) && !published.pops.contains(cut.upper_tier))
        check_results_.DropFailuresOf(cut.upper_tier, clock_.Now());
    }
  }
  health_ = published;
}

void HealthController::RefreshSnapshot(const Plan& plan) {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const FailoverConfig& config = setup->config.failover;
  check_results_.set_policy(config.policy);
  check_results_.Expire(clock_.Now());
  std::erase_if(ad_hoc_checks_, [&](const auto& entry) {
    return entry.second.deadline + config.policy.interval < clock_.Now();
  });
  if (config.pops == kEnforced) AdoptHealth(plan.health());
  health_.witnessed = plan.health().witnessed;
  health_.unreached = plan.health().unreached;

  Snapshot next = {snapshot_ == nullptr ? nullptr : snapshot_->roster, health_};
  std::vector<Observer> present = check_results_.Present();
  if (next.roster == nullptr || next.roster->version != plan.version() ||
      next.roster->setup != setup || next.roster->present != present)
    next.roster =
        std::make_shared<const Roster>(plan, setup, std::move(present), next.roster.get());
  for (const MergedResult& report : check_results_.SelfReports(next.roster->witness_set))
    next.isolated[FoldCase(report.witness->name)] = !report.up();
  snapshot_ = std::make_shared<const Snapshot>(std::move(next));
}

std::shared_ptr<const HealthController::Snapshot> HealthController::snapshot() {
  const absl::MutexLock lock(&mutex_);
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  if (snapshot_ == nullptr || snapshot_->roster->version < plan->version()) RefreshSnapshot(*plan);
  return snapshot_;
}

void HealthController::RefreshAssignments() {
  const absl::MutexLock lock(&mutex_);
  const std::shared_ptr<const Plan> plan = publisher_.plan();

  // The evaluator is reset, or its timers would keep running while it sees no results.
  evaluator_ = {};

  RefreshSnapshot(*plan);
}

absl::Status HealthController::Evaluate() {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const Snapshot> snapshot;  // The transitions' evidence points into it.
  std::vector<HealthTransition> transitions;
  {
    const absl::MutexLock lock(&mutex_);
    plan = publisher_.plan();
    RefreshSnapshot(*plan);
    snapshot = snapshot_;
    transitions =
        evaluator_.Evaluate({*plan, snapshot->roster->witness_set, check_results_, node_faults_},
                            health_, clock_.Now());
    // In enforced mode they come back with the plan, once they are published.
    if (setup->config.failover.pops == kShadow) {
      for (const HealthTransition& transition : transitions) transition.ApplyTo(health_);
    }
  }
  const std::vector<HealthTransition> admissions =
      Extract(transitions, [](const HealthTransition& transition) {
        return transition.kind == HealthTransition::Kind::kServerAdmitted;
      });
  const std::vector<HealthTransition> origin_transitions =
      Extract(transitions, std::mem_fn(&HealthTransition::concerns_origin));
  absl::Status status = ActOnPops(std::move(transitions), *plan, setup->config.failover);
  // A contour's own service takes its switches from the main one. Otherwise the two could disagree,
  // and an origin's main server and standby could both accept writes.
  if (setup->config.contour.follow.empty())
    origin_failover_.SetRequired(origin_transitions, *plan, *setup);
  status.Update(AdmitServers(admissions, *plan));
  return status;
}

absl::Status HealthController::ActOnPops(std::vector<HealthTransition> transitions,
                                         const Plan& plan, const FailoverConfig& config) {
  if (!config.admission) std::erase_if(transitions, IsCoverageChange);
  std::vector<Event> events = EventsOf(transitions, plan, config.pops == kEnforced);
  if (config.pops == kShadow) std::erase_if(transitions, std::not_fn(IsCoverageChange));
  if (!transitions.empty()) {
    Health published;
    RETURN_IF_ERROR(planner_.EditOperatorState(
        {.actor = "witnesses",
         .action = "witnesses",
         .detail = config.pops == kShadow ? Summarise({}) : Summarise(events)},
        [&](OperatorState& operator_state, const Measurements&) {
          for (const HealthTransition& transition : transitions)
            transition.ApplyTo(operator_state.health);
          published = operator_state.health;
          return absl::OkStatus();
        },
        Author::kLeader));
    // The operator may clear it again before the next evaluation has seen it.
    if (const absl::MutexLock lock(&mutex_); config.pops == kEnforced) health_ = published;
  }
  events_.Record(events);
  return absl::OkStatus();
}

absl::Status HealthController::AdmitServers(std::span<const HealthTransition> transitions,
                                            const Plan& plan) {
  // This runs between two evaluations, so it must neither queue behind the zones nor take long. The
  // next evaluation repeats the transitions that are left.
  constexpr size_t kMostAtOnce = 200;
  transitions = transitions.first(std::min(transitions.size(), kMostAtOnce));
  const OriginEdit about = {kOperatorsTurn, "origin admitted", "witnesses", clock_.Now(),
                            Author::kLeader};
  return EditEachOrigin(
      publisher_, about, transitions.size(), [&](OriginEditor& editor, size_t index) {
        const HealthTransition& transition = transitions[index];
        const OriginId id = plan.overrides().origins.Find({.hostname = transition.subject})->id();
        const absl::Status status = editor.Admit(id, transition.object);
        return absl::IsNotFound(status) ? absl::OkStatus() : status;
      });
}

HealthController::Duty HealthController::DutyOf(const Observer& observer,
                                                std::optional<CheckTarget::Part> only) {
  const absl::MutexLock lock(&mutex_);
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  // Only newcomers need the newest plan. For other parts the last evaluation's snapshot will do,
  // however many hints have been set since.
  if (snapshot_ == nullptr ||
      (only == CheckTarget::Part::kNewcomers && snapshot_->roster->version < plan->version()))
    RefreshSnapshot(*plan);
  Duty duty = {snapshot_->roster};
  for (const CheckTarget* assigned : snapshot_->roster->assignments.For(observer)) {
    if (assigned->part == only.value_or(assigned->part))
      duty.targets.emplace_back(duty.roster, assigned);
  }
  for (const auto& [subject, ad_hoc] : ad_hoc_checks_) {
    if (only.value_or(CheckTarget::Part::kPops) == CheckTarget::Part::kPops &&
        ad_hoc.target.IsOpenTo(observer.witness) && !ad_hoc.answers.contains(observer.witness))
      duty.targets.push_back(std::make_shared<const CheckTarget>(ad_hoc.target));
  }
  return duty;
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
  const CheckAssignments& assigned = snapshot_->roster->assignments;
  std::erase_if(results, [&](const CheckResult& result) { return !assigned.Has(result.subject); });
  check_results_.Note(observer, results, isolated, std::min(asked, now));
}

void HealthController::RecordFault(const std::string& node, const std::string& fault) {
  const absl::MutexLock lock(&mutex_);
  node_faults_[node] = fault;
}

bool HealthController::LooksDown(const std::string& subject) {
  const absl::MutexLock lock(&mutex_);
  if (snapshot_ == nullptr) return false;
  const Quorum quorum(check_results_.MergedOn(subject, snapshot_->roster->witness_set));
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
      return ad_hoc->second.answers.contains(witness.first) ||
             !ad_hoc->second.target.IsOpenTo(witness.first);
    };
    if (stopped || clock_.Now() > ad_hoc->second.deadline ||
        std::ranges::all_of(present->isolated, has_answered)) {
      return std::move(ad_hoc_checks_.extract(ad_hoc).mapped().answers);
    }
  }
}

}  // namespace uptier
