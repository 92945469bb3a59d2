#include "service/app/service.h"

#include <algorithm>

#include "base/os/log.h"
#include "service/backup/backup.h"
#include "service/backup/restore.h"
#include "service/config/shrink_guard.h"
#include "service/origins/file_sync.h"

namespace uptier {

Service::Service(FileLock lock, std::unique_ptr<Store> store, Clock& clock, uint64_t seed)
    : lock_(std::move(lock)),
      store_(std::move(store)),
      clock_(clock),
      feeds_(store_->folder().feeds(), planner_, replica_, metrics_, clock_, seed) {}

absl::StatusOr<std::unique_ptr<Service>> Service::Open(const std::shared_ptr<const Setup>& setup,
                                                       Clock& clock, uint64_t seed) {
  const StateFolder folder = {setup->config.state};
  RETURN_IF_ERROR(MakeFolder(folder.root, Access::kOwner));
  ASSIGN_OR_RETURN(FileLock lock, FileLock::Take(folder.lock()));
  if (!setup->config.database.empty())
    RETURN_IF_ERROR(BindToPostgres(folder, setup->config.database));
  ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Store::Open(folder.root, Database::Mode::kCreate));
  RETURN_IF_ERROR(store->Read([&](Database& db) { return CheckNotShrunk(db, *setup); }));
  std::unique_ptr<Service> service(new Service(std::move(lock), std::move(store), clock, seed));
  service->setup_.Set(setup);
  RETURN_IF_ERROR(service->planner_.Resume(setup, [] { return absl::OkStatus(); }));

  if (service->store_->shared()) {
    RETURN_IF_ERROR(service->replica_.RefreshTokens());
    return service;
  }

  // With a stored plan, a disk that cannot be written is no reason to leave the edges unanswered.
  const bool has_stored_plan = service->plan()->version() > 0;
  absl::Status applied = service->Apply(setup, "start");
  if (!applied.ok() && !has_stored_plan) return applied;
  service->reload_error_.Note(applied, "start.with_stored_plan").IgnoreError();
  return service;
}

absl::Status Service::Apply(const std::shared_ptr<const Setup>& setup, const std::string& cause) {
  RETURN_IF_ERROR(store_->Read([&](Database& db) { return CheckNotShrunk(db, *setup); }));
  RETURN_IF_ERROR(planner_.Configure(setup, cause));
  setup_.Set(setup);
  if (!store_->leads()) return absl::OkStatus();

  // A file that is no longer configured keeps its rows. Only removing a row from a file deletes
  // anything.
  if (!setup->config.files.origins.empty()) {
    RETURN_IF_ERROR(
        SyncOriginsFile(setup->file_origins, setup->resolve, *store_, publisher_, clock_.Now()));
  }
  if (!setup->config.files.hints.empty()) {
    RETURN_IF_ERROR(SyncHintsFile(setup->file_hints, *store_, publisher_, clock_.Now()));
  }
  return store_->Write([&](Database& db) {
    RETURN_IF_ERROR(RecordConfig(db, setup->config));
    RETURN_IF_ERROR(RecordFileSizes(db, *setup));
    return AddAudit(db, {.time = clock_.Now(),
                         .actor = "service",
                         .action = cause,
                         .detail = setup->config.source});
  });
}

bool Service::FollowElection(absl::FunctionRef<void()> stop_jobs) {
  if (resigned_) {
    // A failed take-over stops mattering once another replica leads.
    const std::string leader = replica_.state().leader;
    resigned_ = leader.empty() || leader == replica_.name();
    if (!resigned_) reload_error_.Clear();
  }
  const int64_t token = replica_.elected();
  if (token == acting_under_) return false;
  stop_jobs();
  store_->set_fencing_token(0);
  acting_under_ = 0;
  if (token == 0) return true;

  absl::Status status = replica_.DownloadFeeds();
  if (status.ok()) status = planner_.TakeOver(token);
  if (status.ok()) status = Apply(setup(), "new leader");
  // A replica that cannot apply its files leads all the same. One whose store fails resigns, since
  // another may do better.
  if (store_->leads() && !absl::IsUnavailable(status)) {
    acting_under_ = token;
    Log(Level::kInfo, "leader.elected", {{"token", token}});
  } else {
    store_->set_fencing_token(0);
    replica_.Resign();
  }
  resigned_ = acting_under_ == 0;
  reload_error_.Note(status, "leader.failed").IgnoreError();
  return true;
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
  resigned_ = false;
  return reload_error_.Note(status, "reload.failed");
}

absl::Status Service::AdoptStagedRestore() {
  const Path staged = store_->folder().staged_restore();
  if (!Exists(staged)) return absl::OkStatus();
  const absl::Status status = planner_.Resume(
      setup(), [&] { return SwapInRestore(*store_, plan()->version(), clock_.Now()); });
  // The state is restored by now, so a fault in the service's own files is no refusal of it.
  if (status.ok()) reload_error_.Note(Apply(setup(), "restore"), "reload.failed").IgnoreError();
  FinishRestore(store_->folder(), status);
  return status;
}

}  // namespace uptier
