// The running service without its network ports, which service/daemon.cc adds.
//
//   ASSIGN_OR_RETURN(auto service, Service::Open(setup, clock, seed));
//   std::unique_ptr<Scheduler> jobs = service->MakeScheduler();
//   jobs->StartThreads();
//   Router router(service->api_parts(), service->authorizer());

#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "base/os/scheduler.h"
#include "service/agents/node_status_table.h"
#include "service/agents/probe_assignments.h"
#include "service/api/authorizer.h"
#include "service/api/parts.h"
#include "service/failover/dns_updater.h"
#include "service/failover/health_controller.h"
#include "service/feeds/feed_refresher.h"
#include "service/planning/planner.h"
#include "service/replication/replica.h"
#include "service/replication/zone_mirror.h"
#include "service/traffic/journal.h"

namespace uptier {

// Owns the parts of the service and connects them.
//
// Thread-safe. It starts no thread: its owner runs the scheduler.
class Service {
 public:
  // Locks the state folder, and returns a service that has a current plan. For a replica of a new
  // deployment, that plan is version 0 until a leader has been elected. `seed` is for jitter.
  static absl::StatusOr<std::unique_ptr<Service>> Open(const std::shared_ptr<const Setup>& setup,
                                                       Clock& clock, uint64_t seed);

  // Returns a scheduler with the recurring jobs of the current setup: rounds, DNS look-ups,
  // failover, traffic roll-ups and feed fetches. A replica that does not lead only refreshes its
  // check assignments. The scheduler must not outlive the service.
  std::unique_ptr<Scheduler> MakeScheduler();

  // Starts or stops acting as the leader, if this replica has won or lost the lease since the last
  // call. `stop_jobs` is called before any change. Returns whether a new scheduler is needed. Call
  // it from one thread.
  bool FollowElection(absl::FunctionRef<void()> stop_jobs);

  // Applies `setup`. If that is an error or cannot be used, the old setup stays, and reload_error()
  // says why.
  absl::Status Reload(const absl::StatusOr<std::shared_ptr<const Setup>>& setup);

  // Adopts a backup that `uptier restore` has unpacked into the state folder, if there is one.
  absl::Status AdoptStagedRestore();

  // Cancels the fetches and ad hoc checks that API calls are waiting for. Call it once.
  void BeginStopping() { stopping_.Notify(); }

  std::shared_ptr<const Setup> setup() const { return setup_.Get(); }
  std::shared_ptr<const Plan> plan() const { return plan_feed_.current(); }
  std::string reload_error() const { return reload_error_.message(); }

  // The parts that the two ports use.
  const api::Parts& api_parts() const { return api_parts_; }
  Authorizer& authorizer() { return authorizer_; }

  // The parts that the daemon uses to start and stop.
  Store& store() { return *store_; }
  Planner& planner() { return planner_; }
  MoveRecorder& moves() { return publisher_.moves(); }
  Replica& replica() { return replica_; }

 private:
  Service(FileLock lock, std::unique_ptr<Store> store, Clock& clock, uint64_t seed);

  absl::Status Apply(const std::shared_ptr<const Setup>& setup, const std::string& cause);

  absl::StatusOr<Demand> CurrentDemand(const Plan& draft);

  void ScheduleFailover(Scheduler& scheduler);
  void ScheduleTraffic(Scheduler& scheduler);

  const FileLock lock_;
  const std::unique_ptr<Store> store_;
  Clock& clock_;
  const absl::Time started_ = clock_.Now();
  Metrics metrics_;
  PlanFeed plan_feed_;
  SampleBuffer sample_buffer_{plan_feed_};
  NodeStatusTable node_statuses_;
  ProbeAssignments probe_assignments_;
  Publisher publisher_{*store_, plan_feed_, metrics_, clock_};
  EventLog events_{*store_, metrics_, clock_};
  Planner planner_{*store_, publisher_, sample_buffer_,
                   events_, clock_,     [this](const Plan& draft) { return CurrentDemand(draft); }};
  Latest<const Setup> setup_;
  OriginFailoverExecutor origin_failover_{*store_, publisher_, events_, clock_};
  HealthController health_controller_{planner_, publisher_, origin_failover_,
                                      events_,  clock_,     setup_};
  ReportRelay relay_{health_controller_, node_statuses_, publisher_, clock_};
  Replica replica_{*store_, publisher_, planner_, relay_, setup_};
  FeedRefresher feeds_;
  int64_t acting_under_ = 0;  // The lease token that FollowElection last acted on.
  DnsUpdater dns_{*store_};
  ZoneMirror mirror_{*store_, publisher_, clock_};
  TrafficJournal traffic_journal_{*store_, metrics_};
  LastError reload_error_;
  absl::Notification stopping_;

  Authorizer authorizer_{setup_, replica_, metrics_, clock_};
  const api::Parts api_parts_ = {
      api::QueryParts{plan_feed_, setup_},
      api::WatchParts{plan_feed_, publisher_, metrics_},
      api::HintParts{*store_, publisher_, setup_, clock_},
      api::OriginParts{*store_, publisher_, health_controller_, node_statuses_, setup_, clock_},
      api::OperatorParts{planner_, publisher_, node_statuses_, clock_},
      api::ManifestParts{publisher_, setup_, clock_},
      api::JobParts{*store_, planner_, publisher_, feeds_, setup_, clock_, stopping_},
      api::HistoryParts{*store_},
      api::TokenParts{*store_, replica_, setup_, clock_},
      api::AgentParts{*store_, publisher_, health_controller_, probe_assignments_, relay_, setup_,
                      clock_, stopping_},
      api::ProbeParts{sample_buffer_, metrics_, clock_},
      api::TrafficParts{*store_, traffic_journal_, plan_feed_, clock_},
      api::StatusParts{*store_, planner_, publisher_, sample_buffer_, feeds_, replica_,
                       health_controller_, node_statuses_, origin_failover_, dns_, mirror_,
                       metrics_, reload_error_, setup_, clock_, stopping_},
  };
};

}  // namespace uptier
