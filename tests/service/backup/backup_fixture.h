// The fixture of the tests of backups: a service, and a folder for what they write.

#pragma once

#include "service/backup/backup.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

class BackupTest : public testing::Test {
 protected:
  absl::Status BackUp(const Path& to, const absl::Status& check = absl::OkStatus()) {
    return WriteBackup(state, to, clock.Now(), [&](const Path&) { return check; });
  }

  SimulatedClock clock;
  TestService service{clock};
  const StateFolder state = {service.config.state};
  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const Path backup = scratch.path() / "backup";
};

}  // namespace uptier
