#include "base/text.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Text, FoldsCaseBeyondAscii) { EXPECT_EQ(FoldCase("SÃO МОСКВА 東京"), "são москва 東京"); }

TEST(Text, QuotesSafely) {
  EXPECT_EQ(Quote("a\nb\x1b"), R"("a\nb\033")");
  EXPECT_LT(Quote(std::string(5000, 'x')).size(), 80);
}

TEST(Text, TrimsInvisibleCharactersOnlyAtTheEnds) {
  EXPECT_EQ(Trim("\uFEFF \u00A0a b\u00A0\r\n"), "a b");
  EXPECT_EQ(Trim(" \u00A0 "), "");
}

TEST(Text, OverlongCutAndSurrogateSequencesAreNotUtf8) {
  EXPECT_TRUE(IsUtf8("aé東\U0001F600"));
  for (const char* text : {"\xC0\xAF", "\xE6\x9D", "\xED\xA0\x80", "\x80"})
    EXPECT_FALSE(IsUtf8(text)) << Quote(text);
}

TEST(Text, CountsWithCommasAndPlurals) {
  EXPECT_EQ(WithCommas(-123'456), "-123,456");
  EXPECT_EQ(Count(1, "row"), "1 row");
  EXPECT_EQ(Count(1200, "prefix"), "1,200 prefixes");
}

TEST(Text, SuggestsOnlyANameThatIsClose) {
  const std::string known[] = {"Frankfurt", "Franklin"};
  EXPECT_THAT(DidYouMean("FRANKFRUT", known), testing::HasSubstr("\"Frankfurt\""));
  EXPECT_EQ(DidYouMean("Osaka", known), "");
}

}  // namespace
}  // namespace uptier
