// The fixture of the tests of backups: a service, and a folder for what they write.

#pragma once

#include "service/backup/backup.h"
#include "store/sql/sqlite_database.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

class BackupTest : public testing::Test {
 protected:
  absl::Status BackUp(const Path& to, const absl::Status& check = absl::OkStatus()) {
    return WriteBackup(state, to, clock.Now(), [&](const Path&) { return check; });
  }

  // Turns the backup into one that has no checksum of its tables, and runs `change` on it.
  void DamageAsFormat1(const char* change) {
    const auto db = SqliteDatabase::Open(backup, Database::Mode::kExisting).value();
    ASSERT_OK(
        db->RunScript("DELETE FROM meta WHERE key = 'backup_sha256'; UPDATE meta SET value = '1' "
                      "WHERE key = 'backup_format'"));
    ASSERT_OK(db->RunScript(change));
  }

  SimulatedClock clock;
  TestService service{clock};
  const StateFolder state = {service.config.state};
  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const Path backup = scratch.path() / "backup";
};

}  // namespace uptier
