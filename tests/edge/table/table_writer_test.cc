#include "edge/table/table_writer.h"

#include <map>
#include <random>
#include <string>

#include "gtest/gtest.h"

namespace uptier::table {
namespace {

TEST(TableImage, EachCommitHoldsWhatAMapDidThenAndNeverChanges) {
  std::mt19937 random(1);
  TableImage image;
  std::vector<std::pair<size_t, std::map<std::string, std::string>>> commits(1);
  for (int commit = 0; commit < 30; ++commit) {
    auto expected = commits.back().second;
    for (int i = 0; i < 40; ++i) {
      const std::string key = std::to_string(random() % 300);
      image.Put(key,
                expected[key] = std::string(random() % 7, static_cast<char>('a' + commit % 26)));
    }
    commits.emplace_back(image.Commit().size(), expected);
  }
  const string_view file = image.Commit();
  for (const auto& [size, expected] : commits) {
    // Part of the next commit is there too.
    const Snapshot snapshot = LastGoodCommit(file.substr(0, size + 20), {});
    EXPECT_EQ(snapshot.bytes.size(), size);
    for (const auto& [key, value] : expected) EXPECT_EQ(snapshot.Find(key), value);
    EXPECT_EQ(snapshot.Find("other"), "");
  }
}

TEST(TableImage, AChangeCostsLittleAndNoChangeNothing) {
  TableImage image;
  for (int i = 0; i < 20'000; ++i) image.Put(std::to_string(i), "value");
  const size_t before = image.Commit().size();
  image.Put("7", "value");
  EXPECT_EQ(image.Commit().size(), before);
  image.Put("7", "other");
  EXPECT_LT(image.Commit().size() - before, 1000);
}

TEST(TableImage, CompactingKeepsOnlyWhatIsCurrentAndWanted) {
  TableImage image;
  for (const char* key : {"kept", "removed", "unwanted"}) image.Put(key, "1");
  image.Commit();
  image.Put("removed", "");
  for (char c = 'a'; !image.is_wasteful(); ++c) image.Put("kept", std::string(1 << 20, c));
  image.Put("kept", "2");
  TableImage compact = image.Compacted([](const Leaf& entry) { return entry.key != "unwanted"; });
  EXPECT_LT(compact.Commit().size(), 100);
  EXPECT_EQ(compact.Find("kept"), "2");
  EXPECT_FALSE(compact.is_wasteful());
}

TEST(LastGoodCommit, StopsBeforeAnyByteThatIsDamaged) {
  TableImage image;
  image.Put("a", "1");
  const size_t first = image.Commit().size();
  image.Put("a", "2");
  const std::string file(image.Commit());
  // The byte after the first line is padding.
  for (size_t i = 0; i < file.size(); i += i + 1 == kFirstLine.size() ? 2 : 1) {
    std::string damaged = file;
    damaged[i] ^= 1;
    EXPECT_EQ(LastGoodCommit(damaged, {}).Find("a"), i < first ? "" : "1") << i;
  }
}

}  // namespace
}  // namespace uptier::table
