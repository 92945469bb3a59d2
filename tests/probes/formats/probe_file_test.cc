#include "probes/formats/probe_file.h"

#include <string>
#include <vector>

#include "tests/probes/formats/probe_file_fixture.h"
#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

TEST_F(ProbeFileTest, GivesLeastTypicalLossAndAge) {
  const ProbeSummary a =
      Measure("A,::5,10,0\nA,::5,500,900\nA,::5,11,1800\nA,::5,,2700\nB,::5,1,2760\n")[0];
  EXPECT_EQ(a.least_ms, 10);
  EXPECT_EQ(a.typical_ms, 11);
  EXPECT_EQ(a.loss, 0.25);
  EXPECT_EQ(a.age(), absl::Minutes(1));
}

TEST_F(ProbeFileTest, OldSamplesExpireAndUntimedOnesAreCurrent) {
  const std::vector<ProbeSummary> left = Measure("A,::5,1,0\nB,::5,2,\nB,::6,3,900000\n");
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(left[0].least_ms, 2);
  EXPECT_THAT(Warned(), testing::HasSubstr("left out 1 row"));
}

TEST_F(ProbeFileTest, OneWrongClockDoesNotExpireTheRest) {
  const std::vector<ProbeSummary> kept =
      Measure("A,::5,10,0\nB,::5,20,0\nA,::5,1,2099-01-01T00:00:00Z\n");
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(kept[0].least_ms, 10);
  EXPECT_THAT(Warned(), testing::HasSubstr("f.csv:4: skipped 1 row"));
}

TEST_F(ProbeFileTest, AWholeRoundAfterAnOutageIsNoStray) {
  std::string rows = "A,::5,7,9000000\nB,::5,7,9000000\n";
  for (int round = 0; round < 500; ++round) {
    absl::StrAppend(&rows, "A,::5,1,", round * 900, "\nB,::5,1,", round * 900, "\n");
  }
  EXPECT_EQ(Measure(rows)[0].least_ms, 7);
}

TEST_F(ProbeFileTest, RefusesARecordingOfALaterFormat) {
  const std::string rows = "\npop,target,rtt_ms\nA,B,1\n";
  EXPECT_EQ(Samples("# uptier probes, format 1" + rows), "A>B=1 ");
  EXPECT_THAT(Samples("# uptier probes, format 2" + rows), testing::HasSubstr("format \"2\""));
}

TEST_F(ProbeFileTest, RecognisesAFormatAfterNoise) {
  std::string noise;
  for (int i = 0; i < 5000; ++i) noise += "Waiting for the target\n";
  ExpectCases({
      {noise + "::5 : 1\n", "1", "skipped 5,000 rows"},
      {"B : 2\n{\"note\": 1}\npop,target,rtt_ms\nA,::5,1\n", "1"},
  });
}

TEST_F(ProbeFileTest, RefusesAnyOtherFormatAndListsTheAcceptedOnes) {
  for (const char* text :
       {"version : 3\n", "<html>\n", "a,b\n1,2\n", R"({"prb_id": 7, "type": "traceroute"})",
        R"({"resp": {"host": "::5", "rtt": 1}})",
        "Reply from 192.0.2.7: bytes=32 time=2ms TTL=57\n"}) {
    EXPECT_THAT(Samples(text, "A.txt"), testing::HasSubstr("accepted formats")) << text;
  }
}

TEST_F(ProbeFileTest, AFolderMayMixFormatsAndHoldFilesWithNoRowsYet) {
  const TestFolder folder;
  folder.Write(".hidden", "text");
  folder.Write("new.csv", "pop,target,rtt_ms\n");
  folder.Write("B.txt", "ping: connect: Network is unreachable\n");
  EXPECT_ERROR(ReadAllSamples(folder.path(), pops, {}, warnings), "no file of probes");
  folder.Write("A.txt", "192.0.2.1 : 1.5\n");
  folder.Write("old.csv", "pop,target,rtt_ms,time\nB,A,2,0\nB,A,3,900000\n");
  EXPECT_EQ(ReadAllSamples(folder.path(), pops, {}, warnings).value().size(), 3);
  EXPECT_THAT(Warned(), testing::HasSubstr("new.csv: skipped"));
}

}  // namespace
}  // namespace uptier
