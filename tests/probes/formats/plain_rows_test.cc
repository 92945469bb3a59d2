#include "probes/formats/plain_rows.h"

#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "tests/probes/formats/probe_file_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using PlainRowsTest = ProbeFileTest;

TEST_F(PlainRowsTest, StopsAtTheFirstRowThatIsNotPlain) {
  using enum PlainRows::Field;
  const std::string plain = "A,192.0.2.1,1.5,60,\r\n";
  for (const char* other : {"\"A\",192.0.2.1,1,60,", "C,192.0.2.1,1,60,", "A,B,1,60,",
                            "A,0.0.0.0,1,60,", "A,192.0.2.1,1e1,60,", "A,192.0.2.1,1,60.5,",
                            "A,192.0.2.1,1,60,shop", "A,192.0.2.1", "A,192.0.2.1,1.2.3,60,",
                            "A,192.0.2.1,.,60,", "A,192.0.2.1,600001,60,", "A\r,192.0.2.1,1,60,"}) {
    RecordingClock clock;
    const LinesTaken taken = PlainRows(pops, clock)
                                 .Take(plain + other + "\n" + plain, 1,
                                       {',', {kProber, kAddress, kRoundTrip, kWhen, kMustBeEmpty}});
    EXPECT_EQ(taken.lines, 1) << other;
    EXPECT_EQ(taken.bytes, plain.size()) << other;
  }
}

TEST_F(PlainRowsTest, GivesWhatTheGeneralReaderDoes) {
  std::mt19937 random(1);
  std::string rows[2];  // Quotes send every row of the second to the general reader.
  for (int i = 0; i < 50'000; ++i) {
    const std::string pop = random() % 2 == 0 ? "A" : "B";
    const uint32_t number = random();
    const std::string rest =
        absl::StrCat(",192.0.2.", i / 3 % 200, ",", number % 300, ".",
                     absl::StrCat(number).substr(0, number % 9), ",", i / 20, "\n");
    rows[0] += pop + rest;
    rows[1] += "\"" + pop + "\"" + rest;
  }
  const auto figures = [&](const std::string& text) {
    const Aggregate probes = Read(text).value();
    std::vector<std::tuple<IpAddress, PopId, int, float, float, uint32_t>> all;
    for (const ProbedAddress& probed : probes.addresses) {
      for (const ProbeSummary& s : probed.summaries.Unpack())
        all.emplace_back(probed.address, s.pop, s.samples, s.least_ms, s.typical_ms, s.age_seconds);
    }
    return all;
  };
  const auto fast = figures(rows[0]);
  EXPECT_EQ(fast.size(), 400);
  EXPECT_TRUE(fast == figures(rows[1]));
}

}  // namespace
}  // namespace uptier
