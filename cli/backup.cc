// `uptier backup`: writes a backup, verifies one, or both.

#include <iostream>

#include "base/os/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "service/app/service.h"
#include "service/backup/backup.h"
#include "service/config/config_file.h"

namespace uptier {
namespace {

// Restores `file` into a scratch folder, and does all that starting the service would, short of
// opening a port or fetching.
absl::Status Verify(const Path& file, Warnings& warnings) {
  ASSIGN_OR_RETURN(const ScratchFolder scratch,
                   ScratchFolder::MakeIn(std::filesystem::temp_directory_path()));
  const StateFolder state = {scratch.path()};
  RETURN_IF_ERROR(UnpackBackup(file, state));
  ASSIGN_OR_RETURN(Config config, ReadConfig(ConfigFileIn(state)));
  ASSIGN_OR_RETURN(const std::shared_ptr<const Setup> setup,
                   Setup::Load(std::move(config), Clock::Real().Now(), warnings));
  SetLogLevel("off");
  ASSIGN_OR_RETURN(const std::unique_ptr<Service> service, Service::Open(setup, Clock::Real(), 0));
  if (const std::string error = service->reload_error(); !error.empty()) {
    return absl::DataLossError(error);
  }

  const std::shared_ptr<const Plan> plan = service->plan();
  const std::vector<OriginId> origins = plan->Origins();
  const auto served = std::ranges::count_if(
      origins, [&](const OriginId& origin) { return !plan->Decide(origin).tiers.none(); });
  size_t hints = 0;
  plan->overrides().hints.ForEach([&](const OriginId&, const std::string&) { ++hints; });
  std::cout << "The backup restores and plans: " << Count(plan->pops().size(), "PoP") << ", "
            << Count(hints, "hint") << ", and upper tiers for " << WithCommas(served) << " of "
            << Count(origins.size(), "origin") << ".\n";
  return absl::OkStatus();
}

struct BackupOptions {
  std::string file;
  std::string state;
  bool verify = false;

  std::vector<Flag> Flags() {
    return {{"FILE,--out", &file, "FILE", "The backup", true},
            {"--state", &state, "DIR", "The state folder to back up"},
            {"--verify", &verify, "",
             "Restore FILE into a scratch folder and plan from it. Without --state, only that"}};
  }

  absl::Status Run(Warnings& warnings) const {
    if (state.empty() && !verify) {
      return BadInput("give --state to write a backup, or --verify to check one");
    }
    const auto check = [&](const Path& backup) {
      return verify ? Verify(backup, warnings) : absl::OkStatus();
    };
    if (state.empty()) return check(file);
    RETURN_IF_ERROR(WriteBackup({state}, file, Clock::Real().Now(), check));
    std::cout << "Wrote " << file << ". It holds secrets, and only you can read it.\n";
    return absl::OkStatus();
  }
};

}  // namespace

Command BackupCommand() {
  return MakeCommand<BackupOptions>(
      "backup", "Write all that the service needs to start again into one file");
}

}  // namespace uptier
