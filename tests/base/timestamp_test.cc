#include "base/timestamp.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ParseTimestamp, ReadsEverySpellingOfOneMoment) {
  for (const string_view text :
       {"2026-01-01T12:00:00Z", "2026-01-01T13:00:00+01:00", "2026-01-01 12:00:00",
        "2026-01-01 12:00", "1767268800", "1767268800.0"}) {
    EXPECT_EQ(ParseTimestamp(text).value_or(absl::Time()), absl::FromUnixSeconds(1767268800))
        << text;
  }
}

TEST(ParseTimestamp, NamesWhatIsWrong) {
  EXPECT_ERROR(ParseTimestamp("1767268800000"), "milliseconds");
  EXPECT_ERROR(ParseTimestamp("20260101"), "looks like a date");
  EXPECT_ERROR(ParseTimestamp("01/02/2026"), "is not a time");
  EXPECT_ERROR(ParseTimestamp("9999-01-01T00:00:00Z"), "between 1970 and 2099");
}

TEST(ParseDuration, NeedsAUnit) {
  EXPECT_EQ(ParseDuration("7d").value(), absl::Hours(168));
  EXPECT_EQ(ParseDuration("1h 30min").value(), absl::Minutes(90));
  EXPECT_ERROR(ParseDuration("15"), "such as");
  EXPECT_ERROR(ParseDuration("-1s"), "more than zero");
}

TEST(FormatTimestamp, WritesWholeSecondsInUtc) {
  EXPECT_EQ(FormatTimestamp(absl::FromUnixMillis(1767268800'999)), "2026-01-01T12:00:00Z");
}

TEST(FormatAge, TakesALargerUnitOnceThereAreTwoOfIt) {
  for (const auto& [seconds, text] : {std::pair(119, "119 s"),
                                      {120, "2 min"},
                                      {7200, "2 h"},
                                      {172'799, "47 h"},
                                      {172'800, "2 days"}}) {
    EXPECT_EQ(FormatAge(absl::Seconds(seconds)), text);
  }
}

}  // namespace
}  // namespace uptier
