#include "report/lookup_output.h"

#include <sstream>
#include <string>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

std::string LookedUp(const char* ip, Format format) {
  const IpAddress addresses[] = {Ip(ip)};
  std::ostringstream out;
  PrintLookups(Scenario().Build().measurements().ranges(), addresses, format, out);
  return out.str();
}

TEST(PrintLookups, TellsARegionFromAFrontDoorAndFromNoMatch) {
  EXPECT_THAT(LookedUp("198.18.0.1", Format::kCsv),
              HasSubstr("\n198.18.0.1,aws:us-east-1,198.18.0.0/17,aws,no,"));
  EXPECT_THAT(LookedUp("203.0.113.1", Format::kCsv), EndsWith(",,203.0.113.0/24,aws,yes,,,\n"));
  EXPECT_THAT(LookedUp("192.0.2.1", Format::kCsv), EndsWith("\n192.0.2.1,,,,no,,,\n"));
}

TEST(PrintLookups, JsonHasCoordinatesOnlyWhereTheyAreKnown) {
  EXPECT_THAT(LookedUp("198.18.0.1", Format::kJson), HasSubstr("latitude"));
  EXPECT_THAT(LookedUp("198.19.0.1", Format::kJson),
              AllOf(HasSubstr("aws:xx-nowhere-1"), Not(HasSubstr("latitude"))));
}

}  // namespace
}  // namespace uptier
