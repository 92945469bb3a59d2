#include "base/os/subprocess.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(RunProgram, GivesOutputOrTheCause) {
  EXPECT_EQ(RunProgram({"echo", "$HOME;"}, absl::Minutes(1)).value(), "$HOME;\n");
  EXPECT_ERROR(RunProgram({"sh", "-c", "echo why >&2; exit 3"}, absl::Minutes(1)), "failed: why");
  EXPECT_ERROR(RunProgram({"/no/such"}, absl::Minutes(1)), "cannot run /no/such");
  EXPECT_ERROR(RunProgram({"sleep", "600"}, absl::ZeroDuration()), "took over");
}

}  // namespace
}  // namespace uptier
