#include "doctor/findings.h"

#include <sstream>

#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

std::string Printed(Format format) {
  Findings findings;
  findings.Pass(Check::kPeers, "all is well");
  findings.Warn(Check::kPeers, "", "two\nlines", "Wait.");
  for (const char* subject : {"b", "a", "b"})
    findings.Fault(Check::kPeers, subject, "shut", "Open.");
  findings.Pass(Check::kClock, "on time");
  std::ostringstream out;
  findings.Print(format, out);
  return out.str();
}

TEST(Findings, AreGroupedWithTheGravestFirstAndNoPassBesideAProblem) {
  EXPECT_EQ(Printed(Format::kTable), R"(ok       clock         on time
fault    peers         a and b: shut
                       Remedy: Open.
warning  peers         two
                       lines
                       Remedy: Wait.
)");
}

TEST(Findings, HaveARowEachForPrograms) {
  EXPECT_THAT(Printed(Format::kCsv), HasSubstr("fault,peers,a,shut,Open.\nfault,peers,b,shut"));
  EXPECT_THAT(Printed(Format::kJson), StartsWith(R"({"version":1,"faults":2,"warnings":1,)"));
}

}  // namespace
}  // namespace uptier::doctor
