#include "service/daemon.h"

#include <sys/resource.h>

#include <random>

#include "absl/cleanup/cleanup.h"
#include "base/os/log.h"
#include "base/os/signals.h"
#include "base/os/systemd.h"
#include "service/app/service.h"
#include "service/backup/restore.h"
#include "service/config/shrink_guard.h"
#include "service/http/router.h"
#include "service/rpc/rpc_server.h"

namespace uptier {
namespace {

using ConfigReader = std::function<absl::StatusOr<Config>()>;
using SetupPtr = std::shared_ptr<const Setup>;

// How often the main loop looks for a staged restore or a change of leader.
constexpr absl::Duration kTick = absl::Milliseconds(200);

absl::StatusOr<SetupPtr> LoadSetup(const ConfigReader& read_config) {
  ASSIGN_OR_RETURN(Config config, read_config());
  Warnings warnings;
  absl::StatusOr<SetupPtr> setup;
  try {
    setup = Setup::Load(std::move(config), Clock::Real().Now(), warnings);
  } catch (const std::bad_alloc&) {  // A reload of a huge file must not end the service.
    setup = BadInput("the files need more memory than this process may use");
  }
  LogWarnings(warnings);
  return setup;
}

void RaiseFileLimit() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

class Daemon {
 public:
  explicit Daemon(Service& service)
      : service_(service), router_(service.api_parts(), service.authorizer()) {}

  absl::Status Run(const ConfigReader& read_config, const Signals& signals, OnReady on_ready) {
    const absl::Cleanup resign = [this] {
      jobs_.reset();
      replica_jobs_.reset();
      service_.replica().Resign();
    };
    if (service_.store().shared()) {
      ASSIGN_OR_RETURN(const bool joined, Join(signals));
      if (!joined) return absl::OkStatus();
    }
    RETURN_IF_ERROR(Listen(*service_.setup()));
    RestartJobs();
    on_ready(rpc_->endpoint(), http_->endpoint());
    AnnounceReady();

    absl::Status status;
    for (auto event = Signals::Event::kNone; status.ok() && event != Signals::Event::kStop;) {
      event = signals.Wait(kTick);
      if (event == Signals::Event::kReload) status = Reload(LoadSetup(read_config));
      if (Exists(service_.store().folder().staged_restore())) Restore();
      if (service_.FollowElection([this] { jobs_.reset(); })) RestartJobs();
    }
    Stop();
    return status;
  }

 private:
  // Starts the replica's jobs, and waits until there is a plan and the leader is known. Returns
  // false if a signal stops the process first.
  absl::StatusOr<bool> Join(const Signals& signals) {
    constexpr absl::Duration kJoinPoll = absl::Milliseconds(20);
    replica_jobs_ = std::make_unique<Scheduler>(Clock::Real());
    service_.replica().AddJobs(*replica_jobs_, Clock::Real().Now());
    replica_jobs_->StartThreads();
    for (bool settled = false; !settled || service_.plan()->version() == 0;) {
      if (signals.Wait(kJoinPoll) == Signals::Event::kStop) return false;
      const Replica::State state = service_.replica().state();
      settled = !state.leader.empty() || !state.error.empty();
      const bool acted = service_.FollowElection([] {});
      if (acted && service_.plan()->version() == 0 && !service_.reload_error().empty())
        return absl::UnavailableError(service_.reload_error());
    }
    return true;
  }

  // Returns `wanted`, with port 0 replaced by the port that was bound before, if any.
  static Endpoint WithBoundPort(Endpoint wanted, const Endpoint& bound) {
    if (wanted.port == 0) wanted.port = bound.port;
    return wanted;
  }

  absl::Status Listen(const Setup& setup) {
    rpc_.reset();
    http_.reset();
    ListenConfig listen = setup.config.listen;
    service_.authorizer().set_local_only(listen.grpc.is_loopback() && listen.http.is_loopback() &&
                                         !listen.behind_tls_proxy);
    listen.grpc = WithBoundPort(listen.grpc, bound_grpc_);
    const HttpOptions options = {.listen = WithBoundPort(listen.http, bound_http_),
                                 .max_body_bytes = static_cast<size_t>(listen.max_body_bytes),
                                 .max_connections = static_cast<size_t>(listen.max_connections),
                                 .request_timeout = listen.request_timeout,
                                 .certificate = setup.tls.certificate,
                                 .private_key = setup.tls.private_key};
    ASSIGN_OR_RETURN(
        http_, HttpServer::Start(
                   options, [this](const HttpRequest& request) { return router_.Handle(request); },
                   [this](const HttpRequest& request) { return router_.Screen(request); }));
    ASSIGN_OR_RETURN(
        rpc_, RpcServer::Start(listen, setup.tls, service_.api_parts(), service_.authorizer()));
    bound_grpc_ = rpc_->endpoint();
    bound_http_ = http_->endpoint();
    service_.replica().SetAddress(bound_grpc_, bound_http_);
    Log(Level::kInfo, "listening",
        {{"grpc", bound_grpc_.ToString()}, {"http", bound_http_.ToString()}});
    return absl::OkStatus();
  }

  void RestartJobs() {
    SetLogLevel(service_.setup()->config.log_level);
    jobs_.reset();
    jobs_ = service_.MakeScheduler();
    jobs_->StartThreads();
  }

  static bool SamePorts(const Setup& a, const Setup& b) {
    return a.config.listen == b.config.listen && a.tls == b.tls;
  }

  // Applies a reloaded setup. Returns an error only if neither the new ports nor the old ones can
  // be opened.
  absl::Status Reload(const absl::StatusOr<SetupPtr>& loaded) {
    const SetupPtr old = service_.setup();
    // The ports go first, since they can be put back and an applied configuration cannot. They
    // close for a moment, which is also how a renewed certificate comes into use.
    const bool reopen = loaded.ok() && !SamePorts(*old, **loaded);
    const absl::Status opened = reopen ? Listen(**loaded) : absl::OkStatus();
    if (service_.Reload(opened.ok() ? loaded : opened).ok()) Log(Level::kInfo, "reload.done");
    if (service_.setup() == old) return reopen ? Listen(*old) : absl::OkStatus();
    RestartJobs();
    return absl::OkStatus();
  }

  void Restore() {
    jobs_.reset();  // No fetch may write while the feeds are swapped.
    const absl::Status status = service_.AdoptStagedRestore();
    Log(status.ok() ? Level::kInfo : Level::kError, status.ok() ? "restore.done" : "restore.failed",
        {{"error", status.message()}});
    RestartJobs();
  }

  void Stop() {
    service_.BeginStopping();
    rpc_.reset();
    http_.reset();
    jobs_.reset();
    service_.moves().RecordAll();
    if (const absl::Status saved = service_.planner().SavePendingSamples(); !saved.ok()) {
      Log(Level::kWarning, "samples.not_saved", {{"error", saved.message()}});
    }
    Log(Level::kInfo, "stopped");
  }

  Service& service_;
  Router router_;
  Endpoint bound_grpc_;
  Endpoint bound_http_;
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<RpcServer> rpc_;
  std::unique_ptr<Scheduler> replica_jobs_;
  std::unique_ptr<Scheduler> jobs_;
};

}  // namespace

absl::Status RunDaemon(const ConfigReader& read_config, bool accept_shrink, OnReady on_ready) {
  const Signals signals;
  RaiseFileLimit();
  ASSIGN_OR_RETURN(const SetupPtr setup, LoadSetup(read_config));
  SetLogLevel(setup->config.log_level);
  if (Warnings accepted; accept_shrink) {
    RETURN_IF_ERROR(CheckOrAcceptShrink(*setup, /*accept=*/true, accepted));
    LogWarnings(accepted);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Service> service,
                   Service::Open(setup, Clock::Real(), std::random_device()()));
  return Daemon(*service).Run(read_config, signals, on_ready);
}

}  // namespace uptier
