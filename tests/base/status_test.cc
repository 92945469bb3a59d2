#include "base/status.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Annotate, KeepsTheCodeAndLeavesSuccessAlone) {
  EXPECT_EQ(Annotate(absl::NotFoundError("gone"), "f:1"), absl::NotFoundError("f:1: gone"));
  EXPECT_EQ(Annotate(absl::StatusOr<int>(7), "f:1").value(), 7);
}

TEST(ParseEach, GivesEveryValueOrTheFirstError) {
  using Texts = std::vector<std::string>;
  EXPECT_EQ(ParseEach(Texts{"::2", "::1"}, IpAddress::Parse).value(),
            (std::vector{Ip("::2"), Ip("::1")}));
  EXPECT_ERROR(ParseEach(Texts{"::1", "first", "second"}, IpAddress::Parse), "first");
}

}  // namespace
}  // namespace uptier
