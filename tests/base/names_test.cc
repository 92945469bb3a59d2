#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/os/subprocess.h"
#include "base/web_names.h"
#include "model/address_guard.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ParseHostname, GivesOneForm) {
  EXPECT_EQ(ParseHostname("WWW.Shop.Example.").value(), "www.shop.example");
  EXPECT_EQ(ParseHostname("1.2.3.cdn.example").value(), "1.2.3.cdn.example");
}

TEST(ParseHostname, RefusesWhatIsNoHostname) {
  for (const std::string& text : std::vector<std::string>{
           "", "localhost", "a..example", "-a.example", "a b.example", "a.example;", "a\".example",
           "$host.example", "a.example:80", "192.0.2.1", "192.0.2.x", "0x7f.1", "a.example\n",
           "bücher.example", std::string(64, 'a') + ".example"}) {
    EXPECT_FALSE(ParseHostname(text).ok()) << text;
  }
}

TEST(CheckSentPath, PassesNoByteThatEndsAStringInNginxOrVcl) {
  for (int byte = 0; byte < 256; ++byte) {
    if (!CheckSentPath(std::string{'/', static_cast<char>(byte)}).ok()) continue;
    EXPECT_TRUE(byte > ' ' && byte < 127) << byte;
    EXPECT_FALSE(absl::StrContains("\"\\{}#", static_cast<char>(byte))) << byte;
  }
}

TEST(Url, KeepsOnlyWhatACacheKeyHas) {
  for (const auto& [text, path] : {std::pair("HTTPS://A.example:8443/P?q#f", "/P"),
                                   {"a.example", "/"},
                                   {"a.example?q {", "/"}}) {
    EXPECT_EQ(Url::Parse(text).value().hostname, "a.example");
    EXPECT_EQ(Url::Parse(text).value().path, path);
  }
}

TEST(DnsLabel, IsPlainAndDistinct) {
  EXPECT_EQ(DnsLabel("FRA-2"), "fra-2");
  std::set<std::string> labels;
  for (const char* name : {"sao paulo", "São Paulo", "sao_paulo", "sao-paulo", "東京", "大阪"}) {
    EXPECT_THAT(DnsLabel(name), testing::MatchesRegex("[a-z0-9][a-z0-9-]*"));
    EXPECT_TRUE(labels.insert(DnsLabel(name)).second) << name;
  }
}

TEST(AddressGuard, RefusesWhatIsNotOnTheInternet) {
  for (const char* ip :
       {"127.0.0.1", "10.0.0.1", "172.31.255.255", "192.168.0.1", "100.64.0.1", "169.254.0.1",
        "0.1.2.3", "224.0.0.1", "255.255.255.255", "::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1",
        "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:7f00:1::"}) {
    EXPECT_FALSE(AddressGuard().Allows(Ip(ip))) << ip;
  }
  for (const char* ip :
       {"192.0.2.1", "172.32.0.0", "198.18.0.1", "2001:db8::1", "64:ff9b::192.0.2.1"}) {
    EXPECT_TRUE(AddressGuard().Allows(Ip(ip))) << ip;
  }
}

TEST(AddressGuard, AllowsOnlyWhatTheOperatorListed) {
  const auto prefixes = [](const std::vector<std::string>& texts) {
    return ParseEach(texts, IpPrefix::Parse).value();
  };
  const AddressGuard guard(prefixes({"10.1.2.0/24", "10.1.0.0/16"}),
                           prefixes({"192.0.2.0/24", "192.0.2.9"}));
  EXPECT_TRUE(guard.Allows(Ip("10.1.200.1")));
  EXPECT_ERROR(guard.Check(Ip("10.2.0.1")), "private");
  EXPECT_ERROR(guard.Check(Ip("192.0.2.77")), "fleet's own");
}

TEST(RunProgram, GivesOutputOrTheCause) {
  EXPECT_EQ(RunProgram({"echo", "$HOME;"}, absl::Minutes(1)).value(), "$HOME;\n");
  EXPECT_ERROR(RunProgram({"sh", "-c", "echo why >&2; exit 3"}, absl::Minutes(1)), "failed: why");
  EXPECT_ERROR(RunProgram({"/no/such"}, absl::Minutes(1)), "cannot run /no/such");
  EXPECT_ERROR(RunProgram({"sleep", "600"}, absl::ZeroDuration()), "took over");
}

}  // namespace
}  // namespace uptier
