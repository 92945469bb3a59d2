#include "absl/strings/str_join.h"
#include "probes/formats/probe_file.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::HasSubstr;

class ProbeFileTest : public testing::Test {
 protected:
  // Rows are pop, target, rtt_ms, time.
  absl::StatusOr<Aggregate> Read(const std::string& rows) {
    SampleWindow window;
    ASSIGN_OR_RETURN(const absl::Time now,
                     ReadProbes(File("pop,target,rtt_ms,time\n" + rows), pops_, window, warnings_));
    return window.Summarize(now);
  }

  std::vector<ProbeSummary> Measure(const std::string& rows) {
    return Read(rows).value().addresses.at(0).summaries;
  }

  std::string Warned() const { return absl::StrJoin(warnings_.Lines(), "\n"); }

 private:
  Inventory pops_{{{.name = "A"}, {.name = "B"}}};
  Warnings warnings_;
};

TEST_F(ProbeFileTest, GivesLeastTypicalLossAndAge) {
  const ProbeSummary a =
      Measure("A,::5,10,0\nA,::5,500,900\nA,::5,12,1800\nA,::5,,2700\nB,::5,1,2760\n")[0];
  EXPECT_EQ(a.least_ms, 10);
  EXPECT_EQ(a.typical_ms, 12);
  EXPECT_EQ(a.loss, 0.25);
  EXPECT_EQ(a.age(), absl::Minutes(1));
}

TEST_F(ProbeFileTest, ABusyRoundCountsOnce) {
  EXPECT_EQ(
      Measure("A,::5,90,0\nA,::5,90,1\nA,::5,90,2\nA,::5,10,900\nA,::5,10,1800\n")[0].typical_ms,
      10);
}

TEST_F(ProbeFileTest, OnlyTheNewestFourRoundsCount) {
  const ProbeSummary a =
      Measure("A,::5,1,0\nA,::5,20,900\nA,::5,20,1800\nA,::5,20,2700\nA,::5,20,3600\n")[0];
  EXPECT_EQ(a.least_ms, 20);
  EXPECT_EQ(a.samples, 4);
}

TEST_F(ProbeFileTest, ZeroOrLessIsALoss) {
  const std::vector<ProbeSummary> both = Measure("A,::5,0,\nA,::5,-1,\nB,::5,0,\nB,::5,7,\n");
  EXPECT_FALSE(both[0].answered());
  EXPECT_EQ(both[1].least_ms, 7);
}

TEST_F(ProbeFileTest, OldSamplesExpireAndUntimedOnesAreCurrent) {
  const std::vector<ProbeSummary> left = Measure("A,::5,1,0\nB,::5,2,\nB,::6,3,900000\n");
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(left[0].least_ms, 2);
  EXPECT_THAT(Warned(), HasSubstr("left out 1 row"));
}

TEST_F(ProbeFileTest, OneWrongClockDoesNotExpireTheRest) {
  const std::vector<ProbeSummary> kept =
      Measure("A,::5,10,0\nB,::5,20,0\nA,::5,1,2099-01-01T00:00:00Z\n");
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(kept[0].least_ms, 10);
  EXPECT_THAT(Warned(), HasSubstr("f.csv:4: skipped 1 row"));
}

TEST_F(ProbeFileTest, AWholeRoundAfterAnOutageIsNoStray) {
  std::string rows = "A,::5,7,9000000\nB,::5,7,9000000\n";
  for (int round = 0; round < 500; ++round) {
    absl::StrAppend(&rows, "A,::5,1,", round * 900, "\nB,::5,1,", round * 900, "\n");
  }
  EXPECT_EQ(Measure(rows)[0].least_ms, 7);
}

TEST_F(ProbeFileTest, SkipsAndCountsBadRows) {
  EXPECT_EQ(
      Measure("C,::5,1,\nA,nowhere,1,\nA,::5,fast,\nA,::5,1,noon\n\"A,::5,1,\nB,::5,9,\nA,::5")
          .size(),
      1);
  for (const char* expected :
       {"f.csv:2: PoP \"C\" is not in the inventory", "f.csv:3: target", "f.csv:4: rtt_ms",
        "f.csv:5: time", "f.csv:6: a quote", "f.csv:8:", "skipped 6 rows"}) {
    EXPECT_THAT(Warned(), HasSubstr(expected));
  }
}

TEST_F(ProbeFileTest, SaysWhenStrayQuotesSwallowRows) {
  EXPECT_EQ(Measure("B,::5,9,\nA,::5,1,\"\nA,::5,2,\nA,::5,3,\"\n").size(), 1);
  EXPECT_THAT(Warned(), HasSubstr("f.csv:3: quotes join 3 lines"));
}

TEST_F(ProbeFileTest, NoUsableRowIsAnError) {
  EXPECT_ERROR(Read(""), "no usable row");
  EXPECT_ERROR(Read("C,::5,1,\n"),
               "f.csv:2: PoP \"C\" is not in the inventory, and the file has no usable row");
}

}  // namespace
}  // namespace uptier
