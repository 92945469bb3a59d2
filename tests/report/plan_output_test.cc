#include "report/plan_output.h"

#include <sstream>
#include <string>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class PrintPlanTest : public testing::Test {
 protected:
  std::string Printed(Format format, string_view edge = "") {
    const Plan plan = scenario.Build();
    std::ostringstream out;
    PrintPlan(plan, plan.pops().Find(edge), format, out, warnings);
    return out.str();
  }

  Scenario scenario = Scenario().Probe("198.18.0.1", kNearIad);
  Warnings warnings;
};

TEST_F(PrintPlanTest, CsvHasOnlyTheOriginsAndForAnEdgeTheirRoutes) {
  EXPECT_EQ(Printed(Format::kCsv),
            "zone,ip,anycast,sites,region,basis,primary,fallback,spread\n"
            ",198.18.0.1,no,1,aws:us-east-1,probe,IAD,ORD,\n");
  EXPECT_THAT(Printed(Format::kCsv, "SIN"),
              AllOf(HasSubstr("spread,route\n"), EndsWith(",IAD ORD origin\n")));
}

TEST_F(PrintPlanTest, ATableHasOnlyTheRegionsInUseAndJsonHasAll) {
  EXPECT_THAT(Printed(Format::kTable),
              AllOf(HasSubstr("\naws:us-east-1 "), Not(HasSubstr("aws:eu-west-1"))));
  EXPECT_THAT(Printed(Format::kJson), HasSubstr("aws:eu-west-1"));
}

TEST_F(PrintPlanTest, NamesASuspectPopAndWarnsOfIt) {
  scenario.Probe("SIN", "IAD=1 ORD=20");
  EXPECT_THAT(Printed(Format::kTable), EndsWith("suspect locations: SIN\n"));
  EXPECT_THAT(warnings.Lines(), ElementsAre(StartsWith("SIN may not be where")));
  EXPECT_THAT(Printed(Format::kJson), HasSubstr(R"("suspect_pops": ["SIN"])"));
}

}  // namespace
}  // namespace uptier
