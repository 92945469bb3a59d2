#include "edge/agent/agent.h"

#include "absl/strings/str_join.h"
#include "base/latest.h"
#include "base/os/clock.h"
#include "base/os/log.h"
#include "base/os/scheduler.h"
#include "base/os/signals.h"
#include "base/os/systemd.h"
#include "edge/agent/certificate_check.h"
#include "edge/agent/clock_check.h"
#include "edge/agent/installer.h"
#include "edge/agent/metrics_page.h"
#include "edge/agent/peer_watch.h"
#include "edge/agent/plan_saver.h"
#include "edge/agent/probing.h"
#include "edge/agent/reconciler.h"
#include "edge/agent/renewal.h"
#include "edge/agent/table_publisher.h"
#include "edge/agent/traffic_reporter.h"
#include "edge/agent/witnessing.h"
#include "edge/follower.h"
#include "edge/held_plan.h"
#include "uptier/v1/enrolment.pb.h"

namespace uptier::edge {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(100);
constexpr absl::Duration kReportCheck = absl::Milliseconds(20);
constexpr absl::Duration kHeartbeat = absl::Seconds(5);
constexpr absl::Duration kCertificateInterval = absl::Seconds(5);
constexpr absl::Duration kSelfCheckInterval = absl::Minutes(1);
constexpr absl::Duration kCallTimeout = absl::Seconds(10);

// The agent under one configuration. Reading the configuration again makes a new Agent.
class Agent {
 public:
  Agent(AgentConfig config, Clock& clock)
      : config_(std::move(config)),
        clock_(clock),
        service_(config_.service),
        installer_(config_, clock_),
        reconciler_(config_, installer_, clock_),
        probing_(config_, service_, clock_),
        witnessing_(config_, service_),
        jobs_(std::in_place, clock_) {
    if (config_.witness.empty()) StartNode();
    if (config_.checks_enabled) witnessing_.AddJobs(*jobs_, clock_.Now());
    if (config_.metrics.port != 0) ServeMetrics();
    jobs_->StartThreads();
  }

  ~Agent() {
    service_.Close();
    if (!follower_) return;
    jobs_.reset();
    if (installer_.has_module()) {
      Connection last_call(config_.service);
      ReportTraffic(last_call, absl::Seconds(1));
    }
    follower_->Stop();
    saver_->Save().IgnoreError();  // The next start reads the rest from the service.
  }

  void Tick() {
    if (!follower_) return;
    NoteFollowing();
    table_.Repair();
    // The table has each purge on disk already.
    const absl::Status saved = installer_.has_module() ? saver_->SaveWhenDue() : saver_->Save();
    reconciler_.Reconcile(saver_->saved());
    absl::Status kept = table_.published().error;
    kept.Update(saved);
    if (kept != std::exchange(keeping_, kept) && !kept.ok())
      Log(Level::kError, "plan.not_kept", {{"error", kept.message()}});

    if (IsConnectingFirst()) return;
    auto report = std::make_shared<v1::ReportNodeRequest>(reconciler_.report());
    report->set_node(config_.node);
    kept.Update(following_);
    if (report->error().empty()) report->set_error(std::string(kept.message()));
    if (const auto own = own_warning_.Get(); own != nullptr && !own->empty())
      absl::StrAppend(report->mutable_warning(), report->warning().empty() ? "" : "; ", *own);
    report_.Set(std::move(report));
  }

 private:
  void StartNode() {
    HeldPlan saved = LoadSaved();
    saver_.emplace(config_.saved_plan(), saved, clock_);
    Warnings logged_by_install;
    if (has_cache() && !table_.Resume(saved, logged_by_install)) saved.version = 0;
    follower_.emplace(config_.service, config_.pop, Follower::Scope::kSites, std::move(saved),
                      [this](const Follower::Update& update) { return Adopt(update); });
    jobs_->Add(clock_.Now(), [this](const absl::Notification&) { return SendReport(); });
    jobs_->Add(clock_.Now(), [this](const absl::Notification&) { return CheckSelf(); });
    if (has_cache()) {
      jobs_->Add(clock_.Now(), [this](const absl::Notification&) {
        WatchPeers();
        return PeerWatch::kInterval;
      });
      StartCounting();
    }
    if (config_.probes_enabled) probing_.AddJobs(*jobs_);
    if (!config_.service.certificate.empty()) StartRenewing();
  }

  void StartRenewing() {
    const auto sign = [this](const auto& request) -> absl::StatusOr<v1::RenewCertificateResponse> {
      v1::RenewCertificateResponse response;
      RETURN_IF_ERROR(service_.Call(request, response, kCallTimeout));
      return response;
    };
    // A file of the operator's own is theirs to keep current.
    std::string ca_file = config_.render.tier_ca_file;
    if (Path(ca_file) != config_.joined_pop_ca()) ca_file.clear();
    // The first check waits, so that a wrong clock cannot renew and reload without a pause.
    jobs_->Add(clock_.Now() + absl::Seconds(5), [this, sign, ca_file](const absl::Notification&) {
      return RenewWhenDue(config_.service.certificate, ca_file, clock_.Now(), sign);
    });
  }

  // Looks at the node's clock and client certificate, which the service cannot see for itself.
  // Returns when to look again.
  absl::Duration CheckSelf() {
    const absl::StatusOr<absl::Duration> offset =
        MeasureClockOffset(clock_, [&](v1::GetDutyRequest& request, v1::GetDutyResponse& response) {
          request.set_node(config_.node);
          return service_.Call(request, response, kCallTimeout);
        });
    std::vector<std::string> warnings = ServiceCertificateWarnings(config_, clock_.Now());
    warnings.push_back(ClockWarning(offset.value_or(absl::ZeroDuration())));
    std::erase(warnings, "");
    own_warning_.Set(std::make_shared<const std::string>(absl::StrJoin(warnings, "; ")));
    return offset.ok() && warnings.empty() ? kSelfCheckInterval : kHeartbeat;
  }

  void StartCounting() {
    // A module maps the counters as it loads. The job logs a failure.
    traffic_.Harvest().IgnoreError();
    jobs_->Add(clock_.Now() + TrafficReporter::kHarvestInterval,
               [this, last = absl::Status()](const absl::Notification&) mutable {
                 if (const absl::Status status = traffic_.Harvest();
                     status != std::exchange(last, status) && !status.ok())
                   Log(Level::kError, "counters.failed", {{"error", status.message()}});
                 return TrafficReporter::kHarvestInterval;
               });
    jobs_->Add(clock_.Now() + absl::Seconds(1), [this](const absl::Notification&) {
      if (installer_.has_module()) ReportTraffic(service_, kCallTimeout);
      return TrafficReporter::kReportInterval;
    });
  }

  // A failure is ignored, since the next call repeats the batch.
  void ReportTraffic(Connection& service, absl::Duration timeout) {
    traffic_
        .Report([&](const v1::ReportTrafficRequest& batch) {
          v1::ReportTrafficResponse response;
          return service.Call(batch, response, timeout);
        })
        .IgnoreError();
  }

  void ServeMetrics() {
    absl::StatusOr<std::unique_ptr<MetricsServer>> server = MetricsServer::Start(
        config_.metrics, [this] { return AgentMetrics(Status(), traffic_.totals()); });
    if (!server.ok())
      return Log(Level::kError, "metrics.failed", {{"error", server.status().message()}});
    metrics_ = *std::move(server);
  }

  // Returns the node's status as it is now. Thread-safe.
  v1::ReportNodeRequest Status() const {
    const std::shared_ptr<const v1::ReportNodeRequest> last = report_.Get();
    v1::ReportNodeRequest report = last == nullptr ? v1::ReportNodeRequest() : *last;
    if (report.has_module()) {
      const TablePublisher::Published published = table_.published();
      report.set_applied_version(published.version);
      report.set_state_id(published.state_id);
      report.set_serves_peers(traffic_.ServesPeers());
      // The fault may be that the module cannot read the table.
      if (!report.fault().empty()) report.set_ignores_purges(true);
    }
    return report;
  }

  bool has_cache() const { return config_.render.cache != "none"; }

  // The first report waits for the first try at following, for up to a heartbeat. Otherwise each
  // start and each reload would show the node as failing.
  bool IsConnectingFirst() const {
    return !following_.ok() && follower_->failures() == 0 && clock_.Now() < started_ + kHeartbeat;
  }

  void NoteFollowing() {
    if (const absl::Status status = follower_->status();
        status != std::exchange(following_, status)) {
      status.ok() ? Log(Level::kInfo, "following", {{"service", config_.service.server}})
                  : Log(Level::kWarning, "not_following", {{"error", status.message()}});
    }
    const bool out_of_tries = follower_->failures() >= Follower::kTriesBeforeAlarm;
    if (out_of_tries && !alarmed_) {
      Log(Level::kError, "service.lost",
          {{"error", absl::StrCat(following_.message(), "; the last plan stays in use, and ",
                                  config_.DescribeAlternatives())}});
    }
    alarmed_ = out_of_tries;
  }

  HeldPlan LoadSaved() const {
    absl::StatusOr<HeldPlan> saved = LoadSavedPlan(config_.saved_plan(), config_.pop);
    if (!saved.ok() && !absl::IsNotFound(saved.status()))
      Log(Level::kWarning, "saved_plan.unusable", {{"error", saved.status().message()}});
    return std::move(saved).value_or(HeldPlan());
  }

  absl::Status Adopt(const Follower::Update& update) {
    if (update.changes.awaits_witnesses()) witnessing_.ExpectNewcomers();
    Warnings warnings;
    if (has_cache()) table_.Apply(update.plan, update.changes, warnings);
    if (installer_.has_module()) LogWarnings(warnings);  // Otherwise an install logs the same.
    saver_->Note(update.plan, update.changes);
    return absl::OkStatus();
  }

  void WatchPeers() {
    const std::shared_ptr<const HeldPlan> plan = saver_->saved();
    if (plan == nullptr) return;
    const absl::Status status = peer_watch_.FreeStalledRequests(*plan);
    if (status != std::exchange(watching_, status) && !status.ok())
      Log(Level::kError, "peer_watch.failed", {{"error", status.message()}});
  }

  // Returns how soon to look for a change again. A lone change is reported at once, and a stream of
  // them five times a second.
  absl::Duration SendReport() {
    const v1::ReportNodeRequest report = Status();
    if (report.node().empty()) return kReportCheck;
    if (report.SerializeAsString() == reported_ && clock_.Now() < next_heartbeat_)
      return kReportCheck;
    v1::ReportNodeResponse response;
    // A failure is ignored, since the next heartbeat repeats the report.
    service_.Call(report, response, kCallTimeout).IgnoreError();
    reported_ = report.SerializeAsString();
    next_heartbeat_ = clock_.Now() + kHeartbeat;
    return 2 * kTick;
  }

  const AgentConfig config_;
  Clock& clock_;
  const absl::Time started_ = clock_.Now();
  Connection service_;
  Installer installer_;
  Reconciler reconciler_;
  Probing probing_;
  Witnessing witnessing_;
  bool alarmed_ = false;

  absl::Status following_ = absl::UnavailableError("not connected yet");
  absl::Status keeping_;  // Of the table and the saved plan.

  TablePublisher table_{config_.state, config_.node, clock_};
  std::optional<PlanSaver> saver_;
  TrafficReporter traffic_{config_, clock_};
  Latest<const v1::ReportNodeRequest> report_;
  Latest<const std::string> own_warning_;  // What CheckSelf last found.
  // The last report that was sent, and when to repeat it. Only SendReport uses them.
  std::string reported_;
  absl::Time next_heartbeat_;
  // Only WatchPeers uses these two.
  PeerWatch peer_watch_{config_.render};
  absl::Status watching_;

  // The follower and the jobs are declared last, since their threads use all the members above.
  std::unique_ptr<MetricsServer> metrics_;
  std::optional<Follower> follower_;
  std::optional<Scheduler> jobs_;
};

absl::StatusOr<AgentConfig> Prepare(const std::string& config_file) {
  ASSIGN_OR_RETURN(AgentConfig config, ReadAgentConfig(config_file));
  RETURN_IF_ERROR(Connection(config.service).CheckOptions());
  // Varnish reads the state folder as its own user.
  RETURN_IF_ERROR(MakeFolder(config.state, Access::kEveryone));
  SetLogLevel(config.log_level);
  if (config.witness.empty() && config.render.cache != "none" && !config.render.tier_tls()) {
    Log(Level::kWarning, "tiers.in_the_clear",
        {{"message",
          "with no tiers.certificate, peers are known by address alone, and traffic between them "
          "is not encrypted"}});
  }
  return config;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> CheckCacheConfig(const std::string& config_file) {
  ASSIGN_OR_RETURN(const AgentConfig config, ReadAgentConfig(config_file));
  ASSIGN_OR_RETURN(const HeldPlan plan, Annotate(LoadSavedPlan(config.saved_plan(), config.pop),
                                                 "the agent must have run once"));
  Installer installer(config, Clock::Real());
  installer.FindModules();
  RETURN_IF_ERROR(installer.CheckWhole());
  Warnings about_the_plan;
  ASSIGN_OR_RETURN(ConfigWarnings found,
                   installer.FindConfigWarnings(installer.ViewOf(plan, about_the_plan)));
  return std::move(found.notes);
}

absl::Status RunAgent(const std::string& config_file) {
  const Signals signals;
  SilenceGrpc();
  ASSIGN_OR_RETURN(AgentConfig config, Prepare(config_file));
  const std::string state = config.state;
  ASSIGN_OR_RETURN(const FileLock lock, FileLock::Take(config.lock_file()));

  const auto read_move = [mark = config.move_mark()] {
    return ReadFile(mark).value_or(kDefaultAlternative);
  };
  std::string last_move = config.chosen;
  std::optional<Agent> agent(std::in_place, config, Clock::Real());
  Log(Level::kInfo, "started");
  AnnounceReady();
  int64_t ticks = 0;
  for (auto event = Signals::Event::kNone; event != Signals::Event::kStop;
       event = signals.Wait(kTick)) {
    const std::string move = read_move();
    if (move != std::exchange(last_move, move) || event == Signals::Event::kReload) {
      absl::StatusOr<AgentConfig> fresh = Prepare(config_file);
      if (fresh.ok() && fresh->state != state)
        fresh = BadInput("the state folder cannot change without a restart");
      if (fresh.ok()) {
        config = *std::move(fresh);
        agent.emplace(config, Clock::Real());
        Log(Level::kInfo, "config.read");
      } else {
        Log(Level::kError, "config.refused", {{"error", fresh.status().message()}});
      }
    }
    // Ticks are counted, since a clock that is set back would put the next look off.
    if (++ticks % (kCertificateInterval / kTick) == 0 && config.NoteCertificate()) {
      agent.emplace(config, Clock::Real());
      Log(Level::kInfo, "certificate.read");
    }
    agent->Tick();
  }
  agent.reset();
  Log(Level::kInfo, "stopped");
  return absl::OkStatus();
}

}  // namespace uptier::edge
