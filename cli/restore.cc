#include <iostream>

#include "cli/command.h"
#include "cli/common_flags.h"
#include "service/backup/backup.h"
#include "service/backup/restore.h"

namespace uptier {
namespace {

struct RestoreOptions {
  std::string file;
  std::string state;
  std::string database;
  bool force = false;

  std::vector<Flag> Flags() {
    return {
        {"FILE", &file, "", "The backup", true},
        {"--state", &state, "DIR", "The state folder to restore into", true},
        {"--database", &database, "URL",
         "Restore into PostgreSQL, and bind the folder to it. Default: $UPTIER_DATABASE_URL"},
        {"--force", &force, "", "Replace a state that is there. It is moved aside, not deleted"}};
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    const std::string url = database.empty() ? Environment("UPTIER_DATABASE_URL") : database;
    const StateFolder folder = {state};
    ASSIGN_OR_RETURN(const bool running, Restore(file, folder, url, force, Clock::Real()));

    if (running) {
      std::cout << "The running service now has the backup's state, and keeps its own "
                   "configuration. The backup's is in "
                << (url.empty() ? folder.unused_config() : folder.restored_config()).string()
                << ".\n";
    } else {
      std::cout
          << "Restored. Start the service as before, or with the backup's own configuration:\n  "
             "uptier serve --config "
          << ConfigFileIn(folder).string()
          << "\nIf an origin has failed over since the backup, switch it again first thing.\n";
    }
    return absl::OkStatus();
  }
};

}  // namespace

Command RestoreCommand() {
  return MakeCommand<RestoreOptions>("restore", "Restore a backup into a state folder");
}

}  // namespace uptier
