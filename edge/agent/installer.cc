#include "edge/agent/installer.h"

#include <algorithm>

#include "base/timestamp.h"

namespace uptier::edge {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kPollInterval = absl::Milliseconds(50);
constexpr char kVersionsFolder[] = "versions";

}  // namespace

// nginx comes first, since beside Varnish it must know a site before Varnish passes it one.
std::vector<std::unique_ptr<Cache>> CachesOf(const AgentConfig& config) {
  std::vector<std::unique_ptr<Cache>> caches;
  if (config.render.uses_nginx()) caches.push_back(MakeNginx(config));
  if (config.render.uses_varnish()) caches.push_back(MakeVarnish(config));
  if (config.render.uses_trafficserver()) caches.push_back(MakeTrafficServer(config));
  return caches;
}

Installer::Installer(const AgentConfig& config, Clock& clock)
    : Installer(config, clock, CachesOf(config)) {}

Installer::Installer(const AgentConfig& config, Clock& clock,
                     std::vector<std::unique_ptr<Cache>> caches)
    : config_(config), clock_(clock), caches_(std::move(caches)) {}

bool Installer::FindModules() {
  const bool found = !caches_.empty() && std::ranges::all_of(caches_, &Cache::HasModule);
  return has_module_.exchange(found) != found;
}

View Installer::ViewOf(const HeldPlan& plan, Warnings& warnings) const {
  if (!has_module_) return MakeView(plan, config_.node, bypassed(), warnings);
  return {.self = ReadFleet(plan.fleet, config_.node, warnings).self,
          .bypassed = bypassed(),
          .table_folder = config_.state};
}

absl::StatusOr<FileLock> Installer::WaitForTurn() {
  const absl::Time deadline = clock_.Now() + kCommandTimeout;
  for (;; clock_.Sleep(kPollInterval, absl::Notification())) {
    absl::StatusOr<FileLock> lock = FileLock::Take(Path(config_.state) / "install.lock");
    if (!absl::IsAlreadyExists(lock.status()) || clock_.Now() > deadline) return lock;
  }
}

absl::StatusOr<bool> Installer::Install(const HeldPlan& plan, Warnings& warnings) {
  rendered_.clear();
  ASSIGN_OR_RETURN(const FileLock turn, WaitForTurn());
  // The view is made under the lock, so that this install cannot undo a bypass.
  const View view = ViewOf(plan, warnings);
  absl::Status waiting;
  bool reloaded = false;
  for (const std::unique_ptr<Cache>& cache : caches_) {
    const Rendering rendering = cache->Render(view, warnings);
    rendered_[cache->name()] = rendering.version;
    absl::StatusOr<bool> outcome = InstallIn(*cache, rendering);
    if (!outcome.ok() && !absl::IsUnavailable(outcome.status())) return outcome;
    waiting.Update(outcome.status());
    reloaded |= outcome.value_or(false);
  }
  RETURN_IF_ERROR(waiting);
  return reloaded;
}

absl::StatusOr<bool> Installer::InstallIn(Cache& cache, const Rendering& rendering) {
  const Path state = config_.state;
  const Path next = Path(kVersionsFolder) / absl::StrCat(cache.name(), "-", rendering.version);
  std::error_code ignored;
  const Path previous = fs::read_symlink(state / cache.name(), ignored);
  const std::string was_running = cache.RunningVersion();

  // The files are checked even if they should be there already: someone may have edited or deleted
  // them.
  RETURN_IF_ERROR(Write(rendering, state / next));
  if (previous != next) {
    RemoveOldVersions(cache, {previous, next});
    RETURN_IF_ERROR(cache.CheckAlone(state / next));
    RETURN_IF_ERROR(Link(cache, next));
  }
  if (was_running == rendering.version) return false;

  absl::Status status = ReloadAndConfirm(cache, rendering.version);
  if (status.ok()) return true;
  if (absl::IsUnavailable(status) || previous.empty() || previous == next) return status;

  RETURN_IF_ERROR(Link(cache, previous));
  // A reload that was merely slow may still take effect, so it is followed by another.
  if (absl::IsDeadlineExceeded(status)) cache.Reload().IgnoreError();
  return Annotate(status, "rolled back");
}

absl::Status Installer::Write(const Rendering& rendering, const Path& folder) const {
  absl::Status status = MakeFolder(folder, Access::kEveryone);
  for (const Rendering::File& file : rendering.files) {
    if (status.ok() && ReadFile(folder / file.name).value_or("") != file.text) {
      status = WriteFile(folder / file.name, file.text, Access::kEveryone);
    }
  }
  // Unavailable would tell the caller that the files are in place.
  return status.ok() ? status : absl::InternalError(status.message());
}

absl::Status Installer::Link(const Cache& cache, const Path& folder) const {
  const Path link = Path(config_.state) / cache.name();
  const Path draft = link.string() + ".new";
  std::error_code error;
  fs::remove(draft, error);
  fs::create_directory_symlink(folder, draft, error);
  const std::string problem =
      error ? error.message() : std::string(MoveIntoPlace(draft, link).message());
  return problem.empty()
             ? absl::OkStatus()
             : absl::InternalError(absl::StrCat("cannot link ", link.string(), ": ", problem));
}

absl::Status Installer::ReloadAndConfirm(Cache& cache, const std::string& version) {
  RETURN_IF_ERROR(cache.Reload());
  // nginx keeps its old configuration, and tells only its log, if the new one cannot start.
  const absl::Time deadline = clock_.Now() + config_.confirm_timeout;
  while (cache.RunningVersion() != version) {
    if (clock_.Now() > deadline) {
      return absl::DeadlineExceededError(
          absl::StrCat(cache.name(), " did not take up the new files within ",
                       FormatAge(config_.confirm_timeout), ": see its error log"));
    }
    clock_.Sleep(kPollInterval, absl::Notification());
  }
  return absl::OkStatus();
}

void Installer::RemoveOldVersions(const Cache& cache, const std::set<Path>& keep) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(Path(config_.state) / kVersionsFolder, ignored)) {
    const Path name = entry.path().filename();
    if (absl::StartsWith(name.string(), cache.name() + "-") &&
        !keep.contains(kVersionsFolder / name))
      fs::remove_all(entry.path(), ignored);
  }
}

bool Installer::IsRunning() const {
  return std::ranges::all_of(caches_, [&](const std::unique_ptr<Cache>& cache) {
    const auto wanted = rendered_.find(cache->name());
    return wanted != rendered_.end() && cache->RunningVersion() == wanted->second;
  });
}

absl::StatusOr<ConfigWarnings> Installer::FindConfigWarnings(const View& view) const {
  ConfigWarnings all;
  for (const std::unique_ptr<Cache>& cache : caches_) {
    ASSIGN_OR_RETURN(const ConfigWarnings found, cache->FindConfigWarnings(view));
    all.notes.insert(all.notes.end(), found.notes.begin(), found.notes.end());
    all.ignores_purges |= found.ignores_purges;
  }
  return all;
}

absl::Status Installer::CheckWhole() {
  ASSIGN_OR_RETURN(const FileLock turn, WaitForTurn());
  for (const std::unique_ptr<Cache>& cache : caches_) RETURN_IF_ERROR(cache->CheckWhole());
  return absl::OkStatus();
}

void Installer::AdjustSettings() {
  for (const auto& cache : caches_) cache->AdjustSettings();
}

std::string Installer::FindFault() const {
  for (const std::unique_ptr<Cache>& cache : caches_) {
    if (std::string fault = cache->FindFault(); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace uptier::edge
