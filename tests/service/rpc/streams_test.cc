#include "service/rpc/streams.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Streams, CancelsOnlyAWriteThatSpansTwoChecks) {
  Streams streams(4);
  int cancelled = 0;
  const auto ticket = streams.Open("", [&](bool stalled) { cancelled += stalled ? 1 : 0; }).value();
  const auto write_through_checks = [&](int checks) {
    ticket->set_writing(true);
    for (int i = 0; i < checks; ++i) streams.CheckAll();
    ticket->set_writing(false);
  };
  for (int i = 0; i < 3; ++i) write_through_checks(1);
  for (int i = 0; i < 3; ++i) streams.CheckAll();
  EXPECT_EQ(cancelled, 0);
  write_through_checks(2);
  EXPECT_EQ(cancelled, 1);
}

// Opens streams for `owner` until one is refused. Returns how many opened, and closes them.
size_t StreamsAllowed(Streams& streams, const std::string& owner) {
  std::vector<absl::StatusOr<std::unique_ptr<Streams::Ticket>>> tickets;
  while (tickets.emplace_back(streams.Open(owner, [](bool) {})).ok()) {
  }
  EXPECT_TRUE(absl::IsResourceExhausted(tickets.back().status()));
  return tickets.size() - 1;
}

TEST(Streams, OneOwnerGetsAboutAQuarterOfTheLimit) {
  Streams streams(12);
  EXPECT_EQ(StreamsAllowed(streams, "FRA"), 4);
  EXPECT_EQ(StreamsAllowed(streams, ""), 12);
}

}  // namespace
}  // namespace uptier
