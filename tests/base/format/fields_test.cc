#include "base/format/fields.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ParseNumber, ReadsLocalSpellings) {
  for (const string_view text :
       {"-1234.5", "-1234,5", "-1,234.5", "-1.234,5", "-1 234,5", "\u22121234.5"}) {
    EXPECT_EQ(ParseNumber(text, {-9999, 9999}, false).value_or(0), -1234.5) << text;
  }
}

TEST(ParseNumber, RefusesToGuessBetweenThousandsAndDecimals) {
  EXPECT_ERROR(ParseNumber("1,234", {0, 9999}, true), "could be 1.234 or 1234");
  EXPECT_EQ(ParseNumber("1,234", {-90, 90}, true).value_or(0), 1.234);
  EXPECT_EQ(ParseNumber("1,234", {0, 9999}, false).value_or(0), 1.234);
}

TEST(ParseNumber, RefusesWhatIsNotFinite) {
  for (const string_view text :
       {"", "inf", "nan", "1e999", "0x10", "12abc", "1.2.3", "-,123.4.5"}) {
    EXPECT_ERROR(ParseNumber(text, {-100, 100}, false), "is not a number") << text;
  }
}

TEST(ParseYesNo, ReadsWordsAndDigits) {
  for (const char* text : {"yes", "TRUE", "1"}) EXPECT_TRUE(ParseYesNo(text).value()) << text;
  for (const char* text : {"No", "false", "0"}) EXPECT_FALSE(ParseYesNo(text).value()) << text;
  EXPECT_ERROR(ParseYesNo("2"), "neither");
}

TEST(IsMissingValue, KnowsPlaceholdersFromValues) {
  for (const char* text : {"", "NULL", "n/a", "NaN"}) EXPECT_TRUE(IsMissingValue(text)) << text;
  for (const char* text : {"0", "-1", "Nancy"}) EXPECT_FALSE(IsMissingValue(text)) << text;
}

TEST(MayBeThousands, NeedsOneGroupAndRoomInTheRange) {
  for (const char* text : {"1.600", "12,500"}) EXPECT_TRUE(MayBeThousands(text, {0, 2e4})) << text;
  for (const char* text : {"", "160", ".600", "0.600", "1.60", "1.600,5", "1234.567", "21.000"}) {
    EXPECT_FALSE(MayBeThousands(text, {0, 2e4})) << text;
  }
}

}  // namespace
}  // namespace uptier
