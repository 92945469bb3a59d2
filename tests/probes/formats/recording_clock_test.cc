#include "probes/formats/recording_clock.h"

#include <initializer_list>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

// Reads one round of 20 samples from two PoPs, and a week later one sample from each of `late`.
RecordingClock::Reading ReadWithLateSamples(std::initializer_list<PopId> late) {
  RecordingClock clock;
  size_t line = 0;
  for (int i = 0; i < 20; ++i) clock.Observe(absl::FromUnixSeconds(i), i % 2, ++line);
  for (const PopId pop : late) clock.Observe(absl::FromUnixSeconds(604'800), pop, ++line);
  return clock.Read(absl::Minutes(15), absl::Hours(24));
}

TEST(RecordingClock, LateSamplesAreStraysIfFewOrFromOnePop) {
  for (const RecordingClock::Reading& reading :
       {ReadWithLateSamples({0, 1}), ReadWithLateSamples({0, 0, 0})}) {
    EXPECT_EQ(reading.now, absl::FromUnixSeconds(19));
    EXPECT_EQ(reading.first_stray_line, 21);
    EXPECT_EQ(reading.expired, 0);
  }
}

TEST(RecordingClock, OtherLateSamplesExpireTheRest) {
  const RecordingClock::Reading reading = ReadWithLateSamples({0, 1, 0});
  EXPECT_EQ(reading.now, absl::FromUnixSeconds(604'800));
  EXPECT_EQ(reading.strays, 0);
  EXPECT_EQ(reading.expired, 20);
}

}  // namespace
}  // namespace uptier
