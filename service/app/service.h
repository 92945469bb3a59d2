// The running service, short of its network ports: it owns the parts and connects them.

#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "base/os/scheduler.h"
#include "service/agents/node_status_table.h"
#include "service/api/authorizer.h"
#include "service/api/parts.h"
#include "service/failover/dns_updater.h"
#include "service/failover/health_controller.h"
#include "service/feeds/feed_refresher.h"
#include "service/planning/planner.h"
#include "service/replication/replica.h"
#include "service/replication/zone_mirror.h"

namespace uptier {

// Thread-safe. It starts no thread: whoever owns it runs the scheduler.
class Service {
 public:
  // Locks the state folder, and has a plan posted when it returns. For a replica of a new
  // deployment that is version 0, until one has been elected. `seed` is for jitter.
  static absl::StatusOr<std::unique_ptr<Service>> Open(const std::shared_ptr<const Setup>& setup,
                                                       Clock& clock, uint64_t seed);

  // The rounds, look-ups and fetches of the current setup. It must not outlive the service.
  std::unique_ptr<Scheduler> MakeScheduler();

  // For a replica: takes up the leader's part, or lays it down, if the election has gone otherwise
  // than when this was last called. `stop_jobs` is called first. Gives whether a new scheduler is
  // needed.
  bool FollowElection(absl::FunctionRef<void()> stop_jobs);

  // If `setup` is an error or cannot be used, the old one stays, and the status shows why.
  absl::Status Reload(const absl::StatusOr<std::shared_ptr<const Setup>>& setup);

  // Adopts a backup that `uptier restore` has unpacked into the state folder, if there is one.
  absl::Status AdoptStagedRestore();

  // Makes a fetch that an API call started give up. Call it once.
  void BeginStopping() { stopping_.Notify(); }

  std::shared_ptr<const Setup> setup() const { return setup_.Get(); }
  std::shared_ptr<const Plan> plan() const { return plan_feed_.current(); }
  std::string reload_error() const { return reload_error_.message(); }

  // What the two ports call.
  const api::Parts& api_parts() const { return api_parts_; }
  Authorizer& authorizer() { return authorizer_; }

  // What the process needs to start and to stop.
  Store& store() { return *store_; }
  Planner& planner() { return planner_; }
  Replica& replica() { return replica_; }

 private:
  Service(FileLock lock, std::unique_ptr<Store> store, Clock& clock, uint64_t seed);

  absl::Status Apply(const std::shared_ptr<const Setup>& setup, const std::string& cause);

  void ScheduleFailover(Scheduler& scheduler);

  const FileLock lock_;
  const std::unique_ptr<Store> store_;
  Clock& clock_;
  const absl::Time started_ = clock_.Now();
  Metrics metrics_;
  PlanFeed plan_feed_;
  SampleBuffer sample_buffer_;
  NodeStatusTable node_statuses_;
  Publisher publisher_{*store_, plan_feed_, metrics_, clock_};
  EventLog events_{*store_, metrics_, clock_};
  Planner planner_{*store_, publisher_, sample_buffer_, metrics_, events_, clock_};
  Latest<const Setup> setup_;
  OriginFailoverExecutor origin_failover_{*store_, publisher_, events_, clock_};
  HealthController health_controller_{planner_, publisher_, origin_failover_,
                                      events_,  clock_,     setup_};
  ReportRelay relay_{health_controller_, node_statuses_, publisher_, clock_};
  Replica replica_{*store_, publisher_, planner_, relay_, setup_};
  FeedRefresher feeds_;
  int64_t acting_under_ = 0;  // The token that FollowElection last acted on.
  DnsUpdater dns_{*store_};
  ZoneMirror mirror_{*store_, publisher_, clock_};
  LastError reload_error_;
  absl::Notification stopping_;

  Authorizer authorizer_{setup_, replica_, metrics_, clock_};
  const api::Parts api_parts_ = {
      api::QueryParts{plan_feed_, setup_},
      api::WatchParts{plan_feed_, publisher_, metrics_},
      api::HintParts{*store_, publisher_, setup_, clock_},
      api::OriginParts{*store_, publisher_, health_controller_, node_statuses_, setup_, clock_},
      api::OperatorParts{planner_, publisher_, node_statuses_},
      api::JobParts{*store_, planner_, publisher_, feeds_, setup_, clock_, stopping_},
      api::HistoryParts{*store_},
      api::TokenParts{*store_, replica_, setup_, clock_},
      api::AgentParts{*store_, publisher_, health_controller_, relay_, setup_, clock_, stopping_},
      api::ProbeParts{sample_buffer_, metrics_, clock_},
      api::StatusParts{*store_, planner_, publisher_, sample_buffer_, feeds_, replica_,
                       health_controller_, node_statuses_, origin_failover_, dns_, mirror_,
                       metrics_, reload_error_, setup_, clock_, stopping_},
  };
};

}  // namespace uptier
