#include "tests/support/store/test_database.h"

#include <cstdlib>

#include "base/os/digest.h"
#include "store/sql/postgres_database.h"

namespace uptier {

std::string NewTestDatabase() {
  const char* server = std::getenv("UPTIER_TEST_DATABASE");
  if (server == nullptr) return "";
  const std::string schema = "test_" + RandomHex(8).value();
  // A failure here shows as soon as the test uses the URL.
  OpenPostgres(server).value()->Run("CREATE SCHEMA " + schema, {}).IgnoreError();
  return absl::StrCat(server, "?options=-csearch_path%3D", schema);
}

}  // namespace uptier
