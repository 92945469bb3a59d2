#include "base/os/log.h"

#include "base/format/json_reader.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Log, WritesOneLineOfJsonUnlessItsLevelIsTooLow) {
  SetLogLevel("warning");
  testing::internal::CaptureStderr();
  Log(Level::kInfo, "left.out");
  Log(Level::kWarning, "plan.published", {{"version", 7}, {"cause", "two\n\"lines\""}});
  const std::string line = testing::internal::GetCapturedStderr();
  SetLogLevel("info");
  ASSERT_EQ(line.find('\n'), line.size() - 1);
  const JsonDocument json = JsonDocument::Parse("log", line).value();
  EXPECT_EQ(StringMember(json.root(), "level"), "warning");
  EXPECT_EQ(StringMember(json.root(), "event"), "plan.published");
  EXPECT_EQ(StringMember(json.root(), "cause"), "two\n\"lines\"");
  EXPECT_THAT(line, testing::HasSubstr("\"version\":7"));
}

TEST(CheckLogLevel, RefusesOffAndWhatIsNoLevel) {
  ASSERT_OK(CheckLogLevel("debug"));
  for (const char* name : {"off", "loud", ""}) EXPECT_ERROR(CheckLogLevel(name), "log.level");
}

}  // namespace
}  // namespace uptier
