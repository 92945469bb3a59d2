#include "service/api/rate_limiter.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(RateLimiter, AllowsABurstThenTheRate) {
  RateLimiter limiter;
  const auto allowed_at = [&](string_view key, int seconds) {
    int allowed = 0;
    for (int i = 0; i < 100; ++i) {
      allowed += limiter.Allow(key, 10, absl::FromUnixSeconds(seconds)) ? 1 : 0;
    }
    return allowed;
  };
  EXPECT_EQ(allowed_at("a", 1000), 50);
  EXPECT_EQ(allowed_at("a", 1001), 10);
  EXPECT_EQ(allowed_at("b", 1001), 50);
  // The clock was set back, which must not lock `a` out for long.
  EXPECT_EQ(allowed_at("a", 0), 0);
  EXPECT_EQ(allowed_at("a", 1), 10);
}

}  // namespace
}  // namespace uptier
