#include "edge/nginx/fragments.h"

#include <set>
#include <string>

#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::StartsWith;

TEST(NginxKeys, AKeyThatWouldOverflowAHashBucketIsARegularExpression) {
  NginxKeys key;
  EXPECT_THAT(key(std::string(46, 'a')), StartsWith("\"a"));
  EXPECT_THAT(key(std::string(47, 'a')), StartsWith("\"~*^\\Qa"));
  for (int i = 0; i < 2000; ++i) key("same");
  EXPECT_EQ(key("same"), R"("~*^\Qsame\E$")");
}

TEST(OriginTimeout, IsNeverShorterThanAskedAndHasFewClasses) {
  std::set<TimeoutClass> classes;
  for (uint32_t seconds = 1; seconds <= Registration::kMaxTimeoutSeconds; ++seconds) {
    const TimeoutClass rounded = OriginTimeout({.timeout_seconds = seconds}, {});
    ASSERT_GE(rounded.timeout, absl::Seconds(seconds));
    ASSERT_LE(rounded.timeout, absl::Seconds(seconds) * 1.5);
    classes.insert(rounded);
  }
  EXPECT_EQ(classes.size(), 48);
}

}  // namespace
}  // namespace uptier::edge
