#include <string>

#include "tests/probes/formats/probe_file_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using PingTest = ProbeFileTest;

constexpr char kHeading[] = "PING www.example(www.example (::5)) 56 data bytes\n";

std::string Reply(int sequence, string_view ms, string_view remark = "") {
  return absl::StrCat("64 bytes from www.example (::5): icmp_seq=", sequence, " ttl=64 time=", ms,
                      " ms", remark, "\n");
}

std::string Statistics(int sent, int received, string_view figures) {
  return absl::StrCat("\n--- www.example ping statistics ---\n", sent, " packets transmitted, ",
                      received, " received, +1 errors, 50% packet loss, time 3ms\n",
                      received > 0 ? absl::StrCat("rtt min/avg/max/mdev = ", figures, " ms") : "",
                      "\n");
}

TEST_F(PingTest, CountsEachProbeOnceWithItsLosses) {
  const std::string replies = Reply(2, "2") + Reply(2, "1", " (DUP!)") + Reply(4, "3");
  const std::string end = Statistics(5, 2, "1/2/3/1");
  ExpectCases({
      {kHeading + replies + "^C" + end, "0 2 0 3 0"},
      {kHeading + replies + kHeading + replies, "0 2 0 3 0 2 0 3"},
      {replies + replies, "2 0 3 2 0 3"},
      {kHeading + end, "1 3 0 0 0"},
      {kHeading + Statistics(2, 0, "") + kHeading + Statistics(1, 0, ""), "0 0 0"},
      {absl::StrCat(kHeading, "[60.5] no answer yet for icmp_seq=1\n[61.5] ", Reply(1, "1500"),
                    "[62.5] From ::9 icmp_seq=2 Destination unreachable: No route\n"),
       "1500@61 0@62"},
      {Reply(65535, "1") + Reply(1, "2"), "1 0 2"},
      {absl::StrCat(kHeading, "64 bytes from ::9: icmp_seq=1 ttl=64 time=2 ms\n"), "2"},
      {"PING 192.0.2.7 (192.0.2.7) from 192.0.2.1 eth0: 56(84) bytes of data.\n"
       "64 bytes from 192.0.2.7: icmp_seq=1 ttl=64 time=2,5 ms\a\n",
       "A>192.0.2.7=2.5"},
  });
}

TEST_F(PingTest, ALongGapWithNoSummaryIsReported) {
  Samples(kHeading + Reply(1, "2") + Reply(502, "2"), "A.txt");
  EXPECT_THAT(Warned(), testing::HasSubstr("A.txt:3: 500 probes"));
}

TEST_F(PingTest, ABadValueCostsOnlyItself) {
  ExpectCases({
      {kHeading + Reply(1, "0.3", " (DIFFERENT ADDRESS!)") + Reply(2, "9"), "9", "another address"},
      {absl::StrCat("{\"level\": \"info\"}\n", kHeading, Reply(1, "2")), "2", "skipped 1 row"},
      {kHeading + Reply(1, "x") + Reply(3, "2") + Statistics(3, 2, "1/2/2/0"), "0 2",
       "skipped 1 value"},
      {kHeading + Reply(1, "2") + "64 byt\n" + Statistics(2, 2, "2/3/4/1"), "2 3", "skipped 1 row"},
  });
}

}  // namespace
}  // namespace uptier
