#include "bench/replay/truth.h"

#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier::replay {
namespace {

TEST(ReadLabels, ReadsEachAddressOnce) {
  const TestFolder folder;
  const std::string rows = "ip,anycast,sites\n192.0.2.1,yes,3\n192.0.2.2,no,\n";
  const Labels labels = ReadLabels(folder.Write("truth.csv", rows)).value();
  EXPECT_EQ(labels.at(Ip("192.0.2.1")).instances, 3);
  EXPECT_FALSE(labels.at(Ip("192.0.2.2")).anycast);
  EXPECT_ERROR(ReadLabels(folder.Write("twice.csv", rows + "192.0.2.1,no,\n")), "twice.csv:4");
}

}  // namespace
}  // namespace uptier::replay
