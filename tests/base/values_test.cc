#include "base/endpoint.h"
#include "base/format/fields.h"
#include "base/geo.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/zone.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(IpAddress, PrintsOneSpellingOfEachAddress) {
  EXPECT_EQ(Ip("2001:0DB8:0:0:1:0:0:1").ToString(), "2001:db8::1:0:0:1");
  EXPECT_EQ(Ip("[2001:db8::1]").ToString(), "2001:db8::1");
  EXPECT_EQ(Ip("::ffff:192.0.2.1"), Ip("192.0.2.1"));
}

TEST(IpAddress, RefusesWhatIsNotOne) {
  for (const string_view text :
       {"", "192.0.2", "192.0.2.256", "192.0.02.1", "1::2::3", "a.example", ":"}) {
    EXPECT_ERROR(IpAddress::Parse(text), "is not an IP address") << text;
  }
  EXPECT_FALSE(IpAddress::Parse(string_view("192.0.2.1\0x", 11)).ok());
}

TEST(IpPrefix, KnowsItsEnds) {
  const IpPrefix prefix = IpPrefix::Parse("198.18.0.0/15").value();
  EXPECT_EQ(prefix.last(), Ip("198.19.255.255"));
  EXPECT_FALSE(prefix.Contains(Ip("198.20.0.0")));
  EXPECT_EQ(IpPrefix::Around(Ip("2001:db8:1:2::3"), 48).ToString(), "2001:db8:1::/48");
  EXPECT_EQ(IpPrefix::Parse("192.0.2.1")->ToString(), "192.0.2.1/32");
}

TEST(IpPrefix, RefusesBadLengthsAndHostBits) {
  EXPECT_ERROR(IpPrefix::Parse("192.0.2.0/33"), "from 0 to 32");
  EXPECT_ERROR(IpPrefix::Parse("192.0.2.0/-1"), "from 0 to 32");
  EXPECT_ERROR(IpPrefix::Parse("192.0.2.1/24"), "bits set past its length");
}

TEST(Location, MeasuresTheGreatCircle) {
  EXPECT_NEAR(Location(51.5, -0.13).KmTo({40.71, -74.01}), 5570, 5);
  EXPECT_NEAR(Location(0, 179.5).KmTo({0, -179.5}), 111.2, 0.1);
  EXPECT_NEAR(Location(90, 0).KmTo({-90, 0}), kHalfCircumferenceKm, 0.1);
}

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

TEST(Text, FoldsCaseBeyondAscii) { EXPECT_EQ(FoldCase("SÃO МОСКВА 東京"), "são москва 東京"); }

TEST(Text, QuotesSafely) {
  EXPECT_EQ(Quote("a\nb\x1b"), R"("a\nb\033")");
  EXPECT_LT(Quote(std::string(5000, 'x')).size(), 80);
}

TEST(Zone, ComparesWithoutCaseAndKeepsItsSpelling) {
  EXPECT_EQ(Zone::Parse("Shop").value(), Zone::Parse("SHOP").value());
  EXPECT_EQ(Zone::Parse("Shop")->name(), "Shop");
  EXPECT_ERROR(Zone::Parse("a b"), "not a zone name");
  EXPECT_ERROR(Zone::Parse(std::string(33, 'a')), "not a zone name");
}

TEST(Endpoint, ReadsBothFamilies) {
  EXPECT_EQ(Endpoint::Parse("[::1]:80")->ToString(), "[::1]:80");
  EXPECT_TRUE(Endpoint::Parse("127.1.2.3:0")->is_loopback());
  EXPECT_FALSE(Endpoint::Parse("0.0.0.0:80")->is_loopback());
  for (const string_view text : {"80", "::1:80", "a:65536", ":80"}) {
    EXPECT_ERROR(Endpoint::Parse(text), "is not HOST:PORT") << text;
  }
}

}  // namespace
}  // namespace uptier
