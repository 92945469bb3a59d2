#include "ipranges/feeds/range_files.h"

#include <string>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

TEST(RangeFile, SplitsOffAVendorButNotPartOfAPath) {
  EXPECT_EQ(RangeFile::FromSpec("host=a/b.csv").vendor, "host");
  EXPECT_EQ(RangeFile::FromSpec("a/day=1.csv").path, "a/day=1.csv");
  EXPECT_ERROR(ExpandRangeSpec("a b=c.csv"), "vendor's name");
}

TEST(ReadRangeFiles, ReadsAFolderInOrderAndPassesOverWhatIsNotData) {
  const TestFolder folder;
  const std::string specs[] = {folder.path()};
  Warnings warnings;
  for (const char* name : {"README", ".a.state", "a.csv~", "notes.md"}) folder.Write(name, "text");
  EXPECT_ERROR(ReadRangeFiles(specs, warnings), "no range file");
  for (const char* name : {"b.csv", "a.csv"}) folder.Write(name, "192.0.2.0/24,US\n");
  const std::vector<Feed> feeds = ReadRangeFiles(specs, warnings).value();
  ASSERT_EQ(feeds.size(), 2);
  EXPECT_EQ(feeds[0].vendor, "a");
}

TEST(ReadRangeFiles, NamesEveryBadFile) {
  const TestFolder folder;
  const std::string specs[] = {folder.Write("a.json", "{"), folder.Write("b.json", "<html>")};
  Warnings warnings;
  for (const std::string& path : specs) EXPECT_ERROR(ReadRangeFiles(specs, warnings), path);
}

}  // namespace
}  // namespace uptier
