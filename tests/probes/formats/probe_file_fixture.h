// The fixture that reads recordings of probes.

#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "probes/formats/probe_file.h"
#include "tests/support/matchers.h"

namespace uptier {

class ProbeFileTest : public testing::Test {
 protected:
  // Rows are pop, target, rtt_ms, time.
  absl::StatusOr<Aggregate> Read(const std::string& rows) {
    SampleWindow window;
    ASSIGN_OR_RETURN(const absl::Time now,
                     ReadProbes(File("pop,target,rtt_ms,time\n" + rows), pops, window, warnings));
    return window.Summarize(now);
  }

  std::vector<ProbeSummary> Measure(const std::string& rows) {
    return Read(rows).value().addresses.at(0).summaries.Unpack().ToVector();
  }

  // Returns "POP>TARGET=RTT@TIME " for each sample of a file in any format, or else the error.
  std::string Samples(const std::string& text, const std::string& name = "f.csv") {
    std::string all;
    const absl::Status status =
        ForEachProbe(File(text, name), pops, warnings, [&](const Sample& sample, size_t) {
          absl::StrAppend(&all, pops[sample.pop].name, ">", TargetName(sample.target, pops), "=",
                          sample.rtt_ms);
          if (sample.time) absl::StrAppend(&all, "@", absl::ToUnixSeconds(*sample.time));
          all += " ";
        });
    return status.ok() ? all : ErrorOf(status);
  }

  struct Case {
    std::string text;
    std::string samples;  // As from Samples, with no "A>::5=" and no last space.
    std::string warned;   // Words in the warnings, or "" if there must be none.
  };

  // Reads each case as the file A.txt.
  void ExpectCases(std::initializer_list<Case> cases) {
    for (const Case& c : cases) {
      warnings = {};
      EXPECT_EQ(absl::StrReplaceAll(Samples(c.text, "A.txt"), {{"A>::5=", ""}}), c.samples + " ")
          << c.text;
      EXPECT_THAT(Warned(), testing::HasSubstr(c.warned)) << c.text;
      EXPECT_EQ(Warned().empty(), c.warned.empty()) << c.text << Warned();
    }
  }

  std::string Warned() const { return absl::StrJoin(warnings.Lines(), "\n"); }

  Inventory pops{{{.name = "A"}, {.name = "B"}, {.name = "7"}}};
  Warnings warnings;
};

}  // namespace uptier
