#include "probes/sample.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ParseTarget, TakesAnOriginsAddressOrAPop) {
  const Inventory pops({{.name = "FRA"}, {.name = "SIN"}});
  EXPECT_EQ(TargetName(ParseTarget("sin", pops).value(), pops), "SIN");
  EXPECT_EQ(TargetName(ParseTarget("2001:DB8::1", pops).value(), pops), "2001:db8::1");
  for (const char* text : {"ORD", "0.0.0.0", ""})
    EXPECT_ERROR(ParseTarget(text, pops), "neither") << text;
}

}  // namespace
}  // namespace uptier
