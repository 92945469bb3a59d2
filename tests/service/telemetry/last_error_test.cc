#include "service/telemetry/last_error.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(LastError, KeepsOnlyTheLatestOutcome) {
  LastError last;
  EXPECT_EQ(last.message(), "");
  EXPECT_EQ(last.Note(BadInput("full"), "test.failed"), BadInput("full"));
  EXPECT_EQ(last.message(), "full");
  ASSERT_OK(last.Note(absl::OkStatus(), "test.failed"));
  EXPECT_EQ(last.message(), "");
}

}  // namespace
}  // namespace uptier
