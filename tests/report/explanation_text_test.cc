#include "report/explanation_text.h"

#include <string>

#include "absl/strings/str_split.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/synthetic_origins.h"

namespace uptier {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(ExplanationText, HasAHeadlineTheEdgesRouteAndItsSectionsInOrder) {
  const Plan plan = Scenario().Probe("192.0.2.1", kNearIad).Build();
  const PopId edge = plan.pops().Find("SIN");
  const std::string text = ExplanationText(Explain(plan, {Ip("192.0.2.1")}, edge), plan, edge);
  size_t at = 0;
  for (const char* part : {"through IAD, with ORD", "IAD, then ORD, then origin", "\nWhy\n",
                           "\nWhat came second\n", "\nWhat you can do\n", "from 4 PoPs"}) {
    at = text.find(part, at);
    ASSERT_NE(at, std::string::npos) << part << " in\n" << text;
  }
  EXPECT_THAT(text, Not(HasSubstr("Its addresses")));
}

TEST(ExplanationText, WrapsLongParagraphs) {
  const Plan plan = Scenario().Probe("192.0.2.1", kFromEverywhere).Build();
  const std::string text = ExplanationText(Explain(plan, {Ip("192.0.2.1")}), plan, kNoPop);
  for (const string_view line : absl::StrSplit(text, '\n')) EXPECT_LE(line.size(), 96) << line;
}

}  // namespace
}  // namespace uptier
