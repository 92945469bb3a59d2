#include <vector>

#include "tests/probes/formats/probe_file_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using ProbeCsvTest = ProbeFileTest;

TEST_F(ProbeCsvTest, ZeroOrLessIsALoss) {
  const std::vector<ProbeSummary> both = Measure("A,::5,0,\nA,::5,-1,\nB,::5,0,\nB,::5,7,\n");
  EXPECT_FALSE(both[0].answered());
  EXPECT_EQ(both[1].least_ms, 7);
}

TEST_F(ProbeCsvTest, SkipsAndCountsBadRows) {
  EXPECT_EQ(
      Measure("C,::5,1,\nA,nowhere,1,\nA,::5,fast,\nA,::5,1,noon\n\"A,::5,1,\nB,::5,9,\nA,::5")
          .size(),
      1);
  for (const char* expected :
       {"f.csv:2: PoP \"C\" is not in the inventory", "f.csv:3: target", "f.csv:4: rtt_ms",
        "f.csv:5: time", "f.csv:6: a quote", "f.csv:8:", "skipped 6 rows"}) {
    EXPECT_THAT(Warned(), testing::HasSubstr(expected));
  }
}

TEST_F(ProbeCsvTest, ABadValueCostsOnlyItself) {
  const std::string header = "pop,target,rtt_ms,ttfb_ms,zone\n";
  ExpectCases({
      {header + "A,::5,1,,\"\nA,::5,2,,\nA,::5,3,,\"\n", "2", "skipped 2 rows"},
      {header + "A,::5,1,slow,shop\nA,::5,,,no zone!\n", "1 0", "skipped 2 values"},
      {header + "A,::5,Timeout,,\nA,::5,*,,\n", "0 0"},
  });
}

TEST_F(ProbeCsvTest, NoUsableRowIsAnError) {
  EXPECT_ERROR(Read(""), "no usable row");
  for (const char* words : {"f.csv:2: PoP \"C\"", "inventory", "no usable row"})
    EXPECT_ERROR(Read("C,::5,1,\n"), words);
}

TEST_F(ProbeCsvTest, ARowWithNoTimeDoesNotTakeThePreviousRows) {
  EXPECT_EQ(Samples("colo,target,rtt_ms,timestamp\nA,B,1,60\nA,B,2,\nA,B,3,60\n"),
            "A>B=1@60 A>B=2 A>B=3@60 ");
}

}  // namespace
}  // namespace uptier
