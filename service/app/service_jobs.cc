// The service's recurring jobs, and how often each runs.

#include <algorithm>

#include "base/os/log.h"
#include "base/runs.h"
#include "service/app/service.h"
#include "service/origins/origin_resolver.h"
#include "service/traffic/backend_timings.h"
#include "service/traffic/recent_demand.h"
#include "service/traffic/roll_up.h"

namespace uptier {
namespace {

// A feed that failed is tried again this soon, unless its interval is shorter.
constexpr absl::Duration kFeedRetryInterval = absl::Minutes(15);

constexpr absl::Duration kNameCheckInterval = absl::Seconds(2);
constexpr absl::Duration kWriteRetryInterval = absl::Seconds(2);
constexpr absl::Duration kMovesCheckInterval = absl::Milliseconds(200);

// A health transition waits for the next evaluation, so evaluations are frequent.
constexpr int kEvaluationsPerInterval = 10;
constexpr absl::Duration kLongestEvaluationPause = absl::Seconds(1);
constexpr int kWebhooksAtOnce = 8;

// Traffic is rolled up less often the longer that takes, since a roll-up is then rewritten once for
// more reports. The longest pause keeps the figures within 30 s, with the agents' own 10 s.
constexpr absl::Duration kShortestRollUpPause = absl::Seconds(2);
constexpr absl::Duration kLongestRollUpPause = absl::Seconds(10);
constexpr int kRollUpPauseToWork = 10;
constexpr absl::Duration kTrafficPruneInterval = absl::Minutes(1);

absl::Duration EvaluationPause(const Config& config) {
  return std::min(config.failover.policy.interval / kEvaluationsPerInterval,
                  kLongestEvaluationPause);
}

}  // namespace

void Service::ScheduleFailover(Scheduler& scheduler) {
  const std::shared_ptr<const Setup> current = setup();
  const absl::Duration interval = current->config.failover.policy.interval;
  const absl::Duration pause = EvaluationPause(current->config);
  scheduler.Add(clock_.Now(), [this, pause](const absl::Notification&) {
    if (const absl::Status status = health_controller_.Evaluate(); !status.ok())
      Log(Level::kError, "failover.failed", {{"error", status.message()}});
    return pause;
  });
  for (int i = 0; i < kWebhooksAtOnce; ++i) {
    scheduler.Add(clock_.Now(), [this, current, pause](const absl::Notification& stop) {
      return origin_failover_.RunOne(*current, stop) ? absl::ZeroDuration() : pause;
    });
  }
  scheduler.Add(clock_.Now(), [this, current, pause, interval](const absl::Notification&) {
    return dns_.Refresh(*current, *plan()) ? pause : interval;
  });
  if (current->config.contour.follow.empty()) return;
  // A new scheduler follows a reload or a restore, after which anything may differ.
  scheduler.Add(clock_.Now(),
                [this, current, afresh = true](const absl::Notification& stop) mutable {
                  mirror_.Refresh(*current, std::exchange(afresh, false), stop);
                  return current->config.contour.interval;
                });
}

absl::StatusOr<Demand> Service::CurrentDemand(const Plan& draft) {
  ASSIGN_OR_RETURN(Demand demand,
                   store_->Read([&](Database& db) { return ReadDemand(db, draft, clock_.Now()); }));
  if (!draft.overrides().AnyZoneUsesHubs()) return demand;
  for (const auto& [name, node] : draft.deployment().nodes) {
    const std::optional<NodeReport> report = node_statuses_.Find(name);
    if (report && !report->has_module && !node.drained)
      demand.without_module.push_back(draft.pops().Find(node.pop));
  }
  SortAndDeduplicate(demand.without_module);
  return demand;
}

void Service::ScheduleTraffic(Scheduler& scheduler) {
  const auto timings = std::make_shared<BackendTimings>();
  scheduler.Add(clock_.Now(), [this, timings](const absl::Notification& stop) {
    const absl::Time began = clock_.Now();
    const std::shared_ptr<const Plan> current = plan();
    const absl::StatusOr<bool> more = RollUpTraffic(
        *store_, began, stop,
        [&](const stored::TrafficBatch& batch) { timings->Add(batch, *current, began); });
    sample_buffer_.AddTimings(timings->Take(*current, began), current->pops());
    if (!more.ok()) {
      Log(Level::kWarning, "traffic.not_rolled_up", {{"error", more.status().message()}});
      return kLongestRollUpPause;
    }
    return *more ? absl::ZeroDuration()
                 : std::clamp((clock_.Now() - began) * kRollUpPauseToWork, kShortestRollUpPause,
                              kLongestRollUpPause);
  });
  scheduler.Add(clock_.Now() + kTrafficPruneInterval, [this](const absl::Notification& stop) {
    if (const absl::Status status = PruneTraffic(*store_, clock_.Now(), stop); !status.ok())
      Log(Level::kWarning, "traffic.not_pruned", {{"error", status.message()}});
    return kTrafficPruneInterval;
  });
}

std::unique_ptr<Scheduler> Service::MakeScheduler() {
  auto scheduler = std::make_unique<Scheduler>(clock_);
  const std::shared_ptr<const Setup> current = setup();
  scheduler->Add(clock_.Now(), [this](const absl::Notification&) {
    return publisher_.moves().RecordOne() ? absl::ZeroDuration() : kMovesCheckInterval;
  });
  scheduler->Add(clock_.Now(), [this](const absl::Notification&) {
    // Other writers would wait behind a test write to a server that does not answer.
    if (replica_.state().error.empty()) store_->RetryWrite();
    return kWriteRetryInterval;
  });
  if (!store_->leads()) {
    scheduler->Add(clock_.Now(),
                   [this, pause = EvaluationPause(current->config)](const absl::Notification&) {
                     health_controller_.RefreshAssignments();
                     return pause;
                   });
    return scheduler;
  }
  const absl::Duration interval = current->config.round_interval;
  // After a start, the PoPs get a whole round to report before anything can expire.
  const absl::Time round_began = std::min(std::max(planner_.last_round(), started_), clock_.Now());
  scheduler->Add(round_began + interval, [this, interval](const absl::Notification&) {
    planner_.EndRound().IgnoreError();  // A failure is logged. The next round tries again.
    return interval;
  });
  const absl::Duration least_ttl = current->config.least_ttl;
  const auto resolver =
      std::make_shared<OriginResolver>(plan_feed_, publisher_, clock_, current->resolve, least_ttl);
  scheduler->Add(clock_.Now(), [resolver, least_ttl](const absl::Notification&) {
    if (const absl::Status status = resolver->Refresh(); !status.ok())
      Log(Level::kWarning, "names.not_refreshed", {{"error", status.message()}});
    return std::min(least_ttl, kNameCheckInterval);
  });
  ScheduleFailover(*scheduler);
  ScheduleTraffic(*scheduler);
  for (const FeedSource& source : current->config.FetchedFeeds()) {
    scheduler->Add(clock_.Now(), [this, current, source](const absl::Notification& stop) {
      const absl::Duration usual = current->config.fetch_interval;
      const bool worked = feeds_.Refresh(source, current->config, false, stop).ok();
      return feeds_.Jittered(worked ? usual : std::min(usual, kFeedRetryInterval));
    });
  }
  return scheduler;
}

}  // namespace uptier
