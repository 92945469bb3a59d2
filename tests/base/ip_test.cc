#include "base/ip.h"

#include <arpa/inet.h>

#include <random>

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

TEST(IpAddress, ReadsIpv4AsTheCLibraryDoes) {
  constexpr const char* kPieces[] = {"0",   "7",    "00", "09", "25", "255",
                                     "256", "1000", "",   " 1", "1.1"};
  std::mt19937 random(1);
  for (int turn = 0; turn < 20'000; ++turn) {
    std::string text = kPieces[random() % std::size(kPieces)];
    for (size_t left = 2 + random() % 3; left > 0; --left)
      absl::StrAppend(&text, ".", kPieces[random() % std::size(kPieces)]);
    uint32_t bits = 0;
    const bool valid = inet_pton(AF_INET, text.c_str(), &bits) == 1;
    ASSERT_EQ(IpAddress::TryParse(text),
              valid ? std::optional(IpAddress::V4(ntohl(bits))) : std::nullopt)
        << text;
  }
}

TEST(ParseOriginAddress, RefusesWhatAFailedLookUpLeavesBehind) {
  for (const char* text : {"0.0.0.0", "::"})
    EXPECT_ERROR(ParseOriginAddress(text), "origin") << text;
  EXPECT_EQ(ParseOriginAddress("192.0.2.1").value(), IpAddress::V4(0xC0000201));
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

}  // namespace
}  // namespace uptier
