#include "service/failover/origin_failover_executor.h"

#include <algorithm>
#include <map>

#include "base/os/log.h"
#include "report/transition_text.h"
#include "service/failover/webhook.h"
#include "service/origins/origin_editor.h"

namespace uptier {
namespace {

constexpr char kWitnessActor[] = "witnesses";

// Limits each zone's concurrent calls, so that one customer's hanging webhooks leave workers for
// the others.
constexpr int kMostCallsPerZone = 2;

// Returns why the transition cannot lead to a switch, or "" if it can.
std::string WhyNotAllowed(HealthTransition::Kind kind, const NamedOrigin& origin,
                          const Config& config) {
  if (kind == HealthTransition::Kind::kStandbyDown)
    return origin.on_standby ? "and is in use" : "so it could not take over";
  if (kind == HealthTransition::Kind::kMainAndStandbyDown) return "its standby is not up either";
  if (config.failover.origins == kShadow) return "origin failover is in shadow mode";
  return origin.registration.webhook.empty() ? "it has no webhook" : "";
}

}  // namespace

void OriginFailoverExecutor::SetRequired(std::span<const HealthTransition> transitions,
                                         const Plan& plan, const Setup& setup) {
  const absl::MutexLock lock(&mutex_);
  std::map<std::tuple<HealthTransition::Kind, std::string, uint32_t>, PendingSwitch*> known;
  for (PendingSwitch& pending : pending_switches_) {
    pending.wanted = false;
    known[{pending.kind, pending.origin.hostname, pending.switch_count}] = &pending;
  }
  for (const HealthTransition& transition : transitions) {
    const NamedOrigin& origin = *plan.overrides().origins.Find({.hostname = transition.subject});
    // An announced failover goes on if the standby is down, since a standby may fail checks while
    // it is being promoted.
    const PendingSwitch* failover =
        known[{HealthTransition::Kind::kFailover, transition.subject, origin.switch_count}];
    const bool under_way = transition.kind == HealthTransition::Kind::kMainAndStandbyDown &&
                           failover != nullptr && failover->announced;
    const HealthTransition::Kind kind =
        under_way ? HealthTransition::Kind::kFailover : transition.kind;
    const std::string blocked_by = WhyNotAllowed(kind, origin, setup.config);
    PendingSwitch*& pending = known[{kind, transition.subject, origin.switch_count}];
    if (pending == nullptr) {
      const TransitionText text = Describe(transition, plan.pops());
      pending = &pending_switches_.emplace_back(PendingSwitch{transition.kind,
                                                              origin.id(),
                                                              origin.switch_count,
                                                              {.kind = text.kind,
                                                               .subject = text.subject,
                                                               .action = text.action,
                                                               .evidence = text.evidence}});
      events_.Record({&pending->event, 1});
    }
    if (!blocked_by.empty() || !pending->allowed) pending->blocked_by = blocked_by;
    pending->allowed = blocked_by.empty();
    pending->wanted = true;
  }
  for (PendingSwitch& pending : pending_switches_)
    pending.wanted &= pending.allowed || !pending.announced;
  pending_switches_.remove_if([](const PendingSwitch& pending) {
    return !pending.wanted && !pending.announced && !pending.busy;
  });
}

absl::Status OriginFailoverExecutor::Announce(const PendingSwitch& pending,
                                              const NamedOrigin& origin, const Setup& setup,
                                              const absl::Notification& stop) const {
  if (!origin.registration.has_webhook_url()) return absl::OkStatus();
  WebhookCall call = {pending.event.kind + (pending.wanted ? "" : ".cancelled"), pending.event.id,
                      pending.event.evidence, "", clock_.Now()};
  ASSIGN_OR_RETURN(call.secret, store_.Read([&](Database& db) -> absl::StatusOr<std::string> {
    RETURN_IF_ERROR(store_.CheckFence(db));
    return WebhookSecret(db, origin.registration);
  }));
  return Annotate(CallWebhook(origin, call, setup, publisher_.plan()->deployment().Guard(), stop),
                  "its webhook has not acknowledged");
}

absl::Status OriginFailoverExecutor::Execute(PendingSwitch pending, const Setup& setup,
                                             const absl::Notification& stop) {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const NamedOrigin* origin = plan->overrides().origins.Find(pending.origin);
  if (origin == nullptr || origin->switch_count != pending.switch_count) return absl::OkStatus();
  RETURN_IF_ERROR(Announce(pending, *origin, setup, stop));
  if (!pending.wanted) return absl::OkStatus();

  // The customer has fenced the old server by now, so this goes ahead even if that has recovered.
  const auto edit = [&](OriginEditor& editor) -> absl::Status {
    ASSIGN_OR_RETURN(const NamedOrigin stored, editor.Require(pending.origin));
    pending.event.enforced = stored.switch_count == pending.switch_count;
    if (!pending.event.enforced) return absl::OkStatus();
    return editor.Switch(pending.origin, pending.kind == HealthTransition::Kind::kFailover,
                         /*by_witnesses=*/true);
  };
  RETURN_IF_ERROR(EditOrigins(
      publisher_, {kUrgentTurn, pending.event.kind, kWitnessActor, clock_.Now(), Author::kLeader},
      edit));
  if (pending.event.enforced) events_.Enforced(pending.event);
  return absl::OkStatus();
}

bool OriginFailoverExecutor::RunOne(const Setup& setup, const absl::Notification& stop) {
  absl::ReleasableMutexLock lock(&mutex_);
  std::map<Zone, int> calls;
  for (const PendingSwitch& pending : pending_switches_) {
    if (pending.busy) ++calls[pending.origin.zone];
  }
  const auto pending = std::ranges::find_if(pending_switches_, [&](const PendingSwitch& candidate) {
    return !candidate.busy && calls[candidate.origin.zone] < kMostCallsPerZone &&
           candidate.due <= clock_.Now() &&
           (candidate.wanted ? candidate.allowed : candidate.announced);
  });
  if (pending == pending_switches_.end()) return false;
  pending->busy = pending->announced = true;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the copy outlives the lock.
  const PendingSwitch taken = *pending;
  lock.Release();

  const absl::Status status = Execute(taken, setup, stop);
  if (!status.ok())
    Log(Level::kWarning, "switch.waiting",
        {{"hostname", taken.origin.hostname}, {"error", status.message()}});

  const absl::MutexLock again(&mutex_);
  pending->busy = false;
  if (!taken.wanted) {
    pending_switches_.erase(pending);  // A withdrawal is tried once.
  } else if (status.ok()) {
    // The entry stays until an evaluation has seen the new plan. Otherwise an evaluation of the old
    // plan would call for the switch again.
    pending->announced = false;
    pending->due = absl::InfiniteFuture();
    pending->blocked_by.clear();
  } else {
    pending->blocked_by = std::string(status.message());
    pending->due = clock_.Now() + setup.config.failover.policy.interval;
    pending_switches_.splice(pending_switches_.end(), pending_switches_, pending);
  }
  return true;
}

std::vector<std::string> OriginFailoverExecutor::Alerts() const {
  const absl::MutexLock lock(&mutex_);
  std::vector<std::string> alerts;
  for (const PendingSwitch& pending : pending_switches_) {
    if (!pending.wanted || pending.blocked_by.empty()) continue;
    if (pending.kind == HealthTransition::Kind::kStandbyDown) {
      alerts.push_back(absl::StrCat("the standby of ", pending.origin.hostname, " is down, ",
                                    pending.blocked_by));
      continue;
    }
    alerts.push_back(absl::StrCat(
        pending.origin.hostname,
        pending.kind == HealthTransition::Kind::kFailback ? " has recovered" : " is down",
        ", and is not switched, since ", pending.blocked_by));
  }
  return alerts;
}

}  // namespace uptier
