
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

TEST_F(FpingTest, CountsEachProbeOnceWithItsLosses) {
  // Version 4 prints no line for a loss, and an ordinary line for a duplicate.
  const std::string lines =
      "[61.5] ::5 : [1], 84 bytes, 2.00 ms (2.00 avg, 50% loss)\n"
      "[61.6] ::5 : [1], 84 bytes, 9.00 ms (2.00 avg, 50% loss)\n"
      "[63.5] ::5 : [3], 84 bytes, 3.00 ms (2.50 avg, 50% loss)\n";
  const std::string seen = "0@61 2@61 0@63 3@63";
  const std::string only = "::5 : [0], 64 bytes, 2.00 ms (2.00 avg, 0% loss)\n";
  ExpectCases({
      {lines, seen},
      {lines + lines, seen + " " + seen},
      {only + only, "2 2"},
      {lines + "\n::5 : - 2.00 - 3.00 -\n", "0@61 2@61 0@61 3@63 0@63"},
      {lines + "\n::5 : xmt/rcv/%loss = 5/2/60%, min/avg/max = 2.00/2.50/3.00\n", seen + " 0@63"},
      {lines + "\nB : xmt/rcv/%loss = 1/0/100%\n", "A>B=0@63 " + seen},
      {"::5 : [900], 64 bytes, 2.00 ms (2.00 avg, 0% loss)\n", "2"},
      {"[Thu Jan  1 00:01:00 1970] " + only, "2@60"},
      {"::5 : duplicate for [0], 64 bytes, 2.5 ms\n::5 : 0.00 2\r::5 : 3\r\n", "0.001 2 3"},
      {"::5 is alive (2.5 ms)\n::5 is unreachable\n\n  1 targets\n", "2.5 0"},
  });
}

TEST_F(FpingTest, ReadsCountsAndTakesReportsOnlyIfNoSummaryCoversThem) {
  const std::string report = "[12:00:00]\n::5 : xmt/rcv/%loss = 2/1/50%, min/avg/max = 4/4/4\n";
  ExpectCases({
      {"::5 : xmt/rcv/%loss = 4/3/25%, outage(ms) = 20, min/avg/max = 1/3/6\n", "1 2 6 0"},
      {"::5 : xmt/rcv/%return = 2/3/150%, min/avg/max = 1/2/3\n", "1 3"},
      {report + report, "4 0 4 0"},
      {report + "::5 : xmt/rcv/%loss = 3/2/33%, min/avg/max = 4/5/6\n", "4 6 0"},
      {report + "::5 : 4 - 6\n", "4 0 6"},
      {report + report + "::5 : 7\n", "4 0 4 0 7"},
  });
}

TEST_F(FpingTest, ABadValueCostsOnlyItself) {
  ExpectCases({
      {"::5 : 1 x - 1e9 2\n", "1 0 2", "skipped 2 values"},
      {"::5 : xmt/rcv/%loss = 3/2/33%, min/avg/max = x/2/3\n", "2 3 0", "skipped 1 value"},
      {"[noon] ::5 : [0], 64 bytes, 2 ms\n::5 : [1], 64 bytes, x ms\n::5 : [2], 64 bytes, 3 ms\n",
       "2 3", "skipped 2 values"},
      {"Monday\nwww.example : 1 2\n::5 is alive\n::5 : 1\n", "1", "skipped 3 rows"},
  });
}

}  // namespace
}  // namespace uptier
