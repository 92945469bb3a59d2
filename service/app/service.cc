#include "service/app/service.h"

#include <malloc.h>

#include <algorithm>

#include "base/os/digest.h"
#include "base/os/log.h"
#include "report/transition_text.h"
#include "service/backup/backup.h"
#include "service/backup/restore.h"
#include "service/origins/file_sync.h"

namespace uptier {
namespace {

absl::Status Remember(absl::Status status, string_view event, Latest<const std::string>& error) {
  error.Set(std::make_shared<const std::string>(status.message()));
  if (!status.ok()) Log(Level::kError, event, {{"error", status.message()}});
  return status;
}

}  // namespace

Service::Service(FileLock lock, std::unique_ptr<Store> store, Clock& clock, uint64_t seed)
    : lock_(std::move(lock)),
      store_(std::move(store)),
      clock_(clock),
      feeds_(store_->folder().feeds(), planner_, replica_, metrics_, clock_, seed) {
  round_error_.Set(std::make_shared<const std::string>());
  reload_error_.Set(std::make_shared<const std::string>());
}

absl::StatusOr<std::unique_ptr<Service>> Service::Open(const std::shared_ptr<const Setup>& setup,
                                                       Clock& clock, uint64_t seed) {
  const StateFolder folder = {setup->config.state};
  RETURN_IF_ERROR(MakeFolder(folder.root, Access::kOwner));
  ASSIGN_OR_RETURN(FileLock lock, FileLock::Take(folder.lock()));
  if (!setup->config.database.empty())
    RETURN_IF_ERROR(BindToPostgres(folder, setup->config.database));
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(folder.root, Database::Mode::kCreate));
  std::unique_ptr<Service> service(new Service(std::move(lock), std::move(store), clock, seed));
  service->setup_.Set(setup);
  RETURN_IF_ERROR(service->planner_.Resume(setup, [] { return absl::OkStatus(); }));

  if (service->store_->shared()) {
    RETURN_IF_ERROR(service->replica_.RefreshTokens());
    return service;
  }

  // With a stored plan, a disk that cannot be written is no reason to leave the edges unanswered.
  const bool has_stored_plan = service->plan()->version() > 0;
  const absl::Status applied = service->Apply(setup, "start");
  if (!applied.ok() && !has_stored_plan) return applied;
  Remember(applied, "start.with_stored_plan", service->reload_error_).IgnoreError();
  return service;
}

absl::Status Service::Apply(const std::shared_ptr<const Setup>& setup, const std::string& cause) {
  RETURN_IF_ERROR(planner_.Configure(setup, cause));
  setup_.Set(setup);
  if (!store_->leads()) return absl::OkStatus();

  // With no file named, its rows stay: only a row that is taken out of a file deletes anything.
  if (!setup->config.files.origins.empty()) {
    RETURN_IF_ERROR(
        SyncOriginsFile(setup->file_origins, setup->resolve, *store_, publisher_, clock_.Now()));
  }
  if (!setup->config.files.hints.empty()) {
    RETURN_IF_ERROR(SyncHintsFile(setup->file_hints, *store_, publisher_, clock_.Now()));
  }
  return store_->Write([&](Database& db) {
    RETURN_IF_ERROR(RecordConfig(db, setup->config));
    return AddAudit(db, {.time = clock_.Now(),
                         .actor = "service",
                         .action = cause,
                         .detail = setup->config.source});
  });
}

bool Service::FollowElection(absl::FunctionRef<void()> stop_jobs) {
  const int64_t token = replica_.elected();
  if (token == acting_under_) return false;
  stop_jobs();
  store_->set_fencing_token(0);
  acting_under_ = 0;
  if (token == 0) return true;

  absl::Status status = replica_.DownloadFeeds();
  if (status.ok()) status = planner_.TakeOver(token);
  if (status.ok()) status = Apply(setup(), "new leader");
  // With files that it cannot apply, it leads all the same. With a store that fails it, another may
  // do better.
  if (store_->leads() && !absl::IsUnavailable(status)) {
    acting_under_ = token;
    Log(Level::kInfo, "leader.elected", {{"token", token}});
  } else {
    store_->set_fencing_token(0);
    replica_.Resign();
  }
  Remember(status, "leader.failed", reload_error_).IgnoreError();
  return true;
}

absl::StatusOr<std::optional<Token>> Service::FindToken(string_view secret) {
  if (store_->shared()) {
    const std::shared_ptr<const Replica::Tokens> known = replica_.tokens();
    if (const auto found = known->find(Sha256(secret)); found != known->end())
      return found->second.revoked ? std::nullopt : std::optional(found->second);
    // Otherwise it may have been made a moment ago.
    if (!replica_.state().error.empty()) return std::nullopt;
  }
  return store_->Read([&](Database& db) { return uptier::FindToken(db, secret); });
}

absl::StatusOr<bool> Service::HasTokens() {
  if (store_->shared() && !replica_.tokens()->empty()) return true;
  return store_->Read(AnyTokenWasCreated);
}

absl::Status Service::Reload(const absl::StatusOr<std::shared_ptr<const Setup>>& setup) {
  absl::Status status = setup.status();
  if (std::error_code ignored;
      status.ok() && !equivalent(Path((*setup)->config.state), store_->folder().root, ignored)) {
    status = BadInput("the state folder cannot change without a restart");
  }
  if (status.ok() && (*setup)->config.database != this->setup()->config.database)
    status = BadInput("the database cannot change without a restart");
  if (status.ok()) status = Apply(*setup, "reload");
  return Remember(status, "reload.failed", reload_error_);
}

absl::Status Service::AdoptStagedRestore() {
  const Path staged = store_->folder().staged_restore();
  if (!Exists(staged)) return absl::OkStatus();
  absl::Status status = planner_.Resume(
      setup(), [&] { return SwapInRestore(*store_, plan()->version(), clock_.Now()); });
  if (status.ok()) status = Apply(setup(), "restore");
  FinishRestore(store_->folder(), status);
  return status;
}

absl::Status Service::EndRound() {
  const absl::Status status = planner_.EndRound();
  malloc_trim(0);  // Or each thread that has ever ended a round would keep a round's memory.
  return Remember(status, "round.failed", round_error_);
}

std::vector<std::string> Service::Alerts() {
  std::vector<std::string> alerts;
  const std::shared_ptr<const HealthController::Snapshot> snapshot = health_controller_.snapshot();
  for (const std::string& contour : snapshot->health.alarmed) {
    alerts.push_back(
        absl::StrCat("most of ", DescribeContour(contour), " looks down",
                     plan()->health().alarmed.contains(contour)
                         ? ", so its plan is frozen: `uptier shadow report --all` has the evidence"
                         : ""));
  }
  const std::shared_ptr<const Plan> current = plan();
  for (const Registry::Entry& origin : current->overrides().origins.all()) {
    const absl::Status known = CheckContours(origin->registration, current->pops());
    if (known.ok() || !setup()->config.contour.name.empty()) continue;
    alerts.push_back(absl::StrCat("a copy of ", origin->registration.hostname,
                                  " is not used, since ", known.message()));
    break;
  }
  if (const std::string error = replica_.state().error; !error.empty()) alerts.push_back(error);
  if (!store_->leads()) return alerts;
  std::ranges::move(origin_failover_.Alerts(), std::back_inserter(alerts));
  std::ranges::move(dns_.Alerts(), std::back_inserter(alerts));
  if (const std::string error = mirror_.link().error;
      !error.empty() && !setup()->config.contour.follow.empty()) {
    alerts.push_back("the main service is not being followed: " + error);
  }
  return alerts;
}

}  // namespace uptier
