#include "service/rpc/streams.h"

#include <string>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Streams, CancelsOnlyAWriteThatSpansTwoChecks) {
  Streams streams(4);
  int cancelled = 0;
  const auto write_through_checks = [&](int checks) {
    for (int i = 0; i < checks; ++i) streams.CheckAll();
    return true;
  };
  ASSERT_OK(streams.Run(
      "", [&](bool stalled) { cancelled += stalled ? 1 : 0; },
      [&](Streams::Writer write) {
        for (int i = 0; i < 3; ++i) write([&] { return write_through_checks(1); });
        write_through_checks(3);
        EXPECT_EQ(cancelled, 0);
        write([&] { return write_through_checks(2); });
        return absl::OkStatus();
      }));
  EXPECT_EQ(cancelled, 1);
}

// Opens streams for `owner`, each inside the last, until one is refused. Returns how many opened.
int StreamsAllowed(Streams& streams, const std::string& owner) {
  int opened = 0;
  const absl::Status status = streams.Run(
      owner, [](bool) {},
      [&](Streams::Writer) {
        opened = 1 + StreamsAllowed(streams, owner);
        return absl::OkStatus();
      });
  EXPECT_EQ(absl::IsResourceExhausted(status), opened == 0);
  return opened;
}

TEST(Streams, OneOwnerGetsAboutAQuarterOfTheLimit) {
  Streams streams(12);
  EXPECT_EQ(StreamsAllowed(streams, "FRA"), 4);
  EXPECT_EQ(StreamsAllowed(streams, ""), 12);
}

}  // namespace
}  // namespace uptier
