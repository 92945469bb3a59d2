
#include "tests/probes/formats/probe_file_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using FpingTest = ProbeFileTest;

TEST_F(FpingTest, ReadsSummariesAsThePopThatTheFileIsNamedAfter) {
  const char text[] = "ICMP Host Unreachable\nwww.example (192.0.2.7) : 12.5 - 13\n";
  EXPECT_EQ(Samples(text, "b.monday.txt"), "B>192.0.2.7=12.5 B>192.0.2.7=0 B>192.0.2.7=13 ");
  EXPECT_THAT(Samples(text, "out.txt"), testing::HasSubstr("name the file"));
}

TEST_F(FpingTest, ASummaryDoesNotRepeatTheRepliesBeforeIt) {
  EXPECT_EQ(Samples("[60.25] 192.0.2.7 : [0], 64 bytes, 12.5 ms (12.5 avg, 0% loss)\n"
                    "[61.25] 192.0.2.7 : [1], timed out (12.5 avg, 50% loss)\n"
                    "192.0.2.7 : 12.5 -\n",
                    "A.txt"),
            "A>192.0.2.7=12.5@60 A>192.0.2.7=0@61 ");
}

}  // namespace
}  // namespace uptier
