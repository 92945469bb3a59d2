#include "store/trafficserver/installation.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

std::string Ports(string_view ports) {
  return absl::StrCat("CONFIG ", kPortsRecord, " STRING ", ports, "\n");
}

TEST(WithUptiersLines, AddsEachLineOnceAndKeepsTheRest) {
  const TrafficServerTexts before = {{"plugin.config", "#uptier.so /old\nxdebug.so"},
                                     {"records.config", Ports("1") + Ports("80 443:ssl") + "# a\n"},
                                     {"remap.config", "map / http://a.example\n"}};
  const TrafficServerTexts after = {
      {"plugin.config", "uptier.so /state\n#uptier.so /old\nxdebug.so"},
      {"records.config", Ports("1") + Ports("80 443:ssl 9443:ssl") + "# a\n"},
      {"remap.config", "map http://sites.uptier/ http://sites.uptier/\nmap / http://a.example\n"}};
  EXPECT_EQ(WithUptiersLines(before, "/state", 9443).value(), after);
  EXPECT_THAT(WithUptiersLines(after, "/state", 9443).value(), testing::IsEmpty());
  EXPECT_EQ(WithUptiersLines({}, "/state", 7443)->at("records.config"),
            Ports("8080 8080:ipv6 7443:ssl 7443:ipv6:ssl"));
}

TEST(WithUptiersLines, LeavesALineThatIsInTheWayToTheOperator) {
  EXPECT_ERROR(WithUptiersLines({{"plugin.config", "/lib/uptier.so /other"}}, "/state", 7443),
               "not as `uptier.so /state`");
  EXPECT_ERROR(WithUptiersLines({{"records.config", Ports("80,7443")}}, "/state", 7443), "no :ssl");
}

TEST(PlainListenerOf, TakesTheFirstThatTheAgentCanAsk) {
  const auto of = [](string_view ports) {
    return PlainListenerOf(Ports(ports)).value_or(Endpoint{"none"}).ToString();
  };
  EXPECT_EQ(of("ssl:443 81:ipv6 82:ip-in=[::1] 83:pp 80:ip-in=0.0.0.0"), "127.0.0.1:80");
  EXPECT_EQ(of("ip-in=192.0.2.1:8080"), "192.0.2.1:8080");
  EXPECT_EQ(of("443:ssl"), "none:0");
}

}  // namespace
}  // namespace uptier
