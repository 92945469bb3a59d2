#include <string>

#include "probes/formats/probe_formats.h"
#include "tests/probes/formats/probe_file_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using AtlasTest = ProbeFileTest;

TEST_F(AtlasTest, ReadsRepliesAndLossesButNotDuplicatesOrErrors) {
  const std::string ping =
      R"({"type": "ping", "prb_id": 7, "timestamp": 60, "dst_addr": "192.0.2.1", )"
      R"("result": [{"rtt": 1.5}, {"rtt": 2, "dup": 1}, {"x": "*"}, {"error": "no route"}]})";
  for (const std::string& text :
       {"[" + ping + "]", "{\"results\": [" + ping + "]}", ping + "\n{\"type\": \"dns\"}\n{cut"}) {
    EXPECT_EQ(Samples(text), "7>192.0.2.1=1.5@60 7>192.0.2.1=0@60 ") << text;
  }
  EXPECT_THAT(Warned(), testing::HasSubstr("skipped 2 rows"));
}

TEST_F(AtlasTest, ReadsEveryFirmwareWithOrWithoutPackets) {
  const auto result = [](string_view members) {
    return absl::StrCat(R"({"prb_id": "A", "timestamp": 6, "addr": "::5", )", members, "}\n");
  };
  const std::string lost = result(R"("sent": 1, "rcvd": 0, "min": -1, "avg": -1, "max": -1)");
  ExpectCases({
      {result(R"("sent": "4", "rcvd": "3", "min": "1", "avg": 3, "max": 6)"), "1@6 2@6 6@6 0@6"},
      {lost, "0@6"},
      {"{\"prb_id\": 7, \"ti\n" + lost + lost, "0@6 0@6", "skipped 1 row"},
      {"[downloaded]\n[\n" + lost + "]", "0@6", "A.txt:1:"},
      {result(R"("sent": 2, "rcvd": 1, "result": [{"rtt": 1}, {"error": "no route"}])"), "1@6 0@6"},
      {result(R"("type": "ping", "result": [{"rtt": 1e9}, {"rtt": "2"}, {"error": "no route"}])"),
       "2@6", "skipped 2 values"},
  });
}

TEST(ReadAtlasProbes, MakesAPopOfEachProbesLatestEntry) {
  const Inventory probes = ReadAtlasProbes(File(R"([{"id": 7, "latitude": 1, "longitude": 2},
      {"id": 7, "asn_v4": 64500, "geometry": {"coordinates": [100, 10]}}, {"id": 8}])"))
                               .value();
  ASSERT_EQ(probes.size(), 2);
  EXPECT_EQ(probes[0].asn, 64500);
  EXPECT_EQ(probes[0].location.value().longitude(), 100);
  EXPECT_FALSE(probes[1].location.has_value());
}

TEST(ReadAtlasProbes, RefusesABadProbeAndAnEmptyList) {
  EXPECT_ERROR(ReadAtlasProbes(File(R"({"id": 7, "latitude": 91, "longitude": 0})")),
               "coordinates");
  EXPECT_ERROR(ReadAtlasProbes(File("[{\"id\": 7},\n{\"a\": 1}]")), "f.csv:2:");
  EXPECT_ERROR(ReadAtlasProbes(File("[]")), "0 probes");
}

}  // namespace
}  // namespace uptier
