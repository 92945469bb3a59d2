#include "edge/table/table_reader.h"

#include <filesystem>
#include <fstream>
#include <thread>

#include "base/os/files.h"
#include "edge/table/table_writer.h"
#include "gmock/gmock.h"

namespace uptier::table {
namespace {

class TableReaderTest : public testing::Test {
 protected:
  TableReaderTest() { Publish("1"); }

  void Publish(const std::string& value) {
    image.Put("a", value);
    image.Put("b", value);
    ASSERT_FALSE(files.Write(image.Commit()));
  }
  std::string Read() { return std::string(reader.Current()->Find("a")); }
  void Replace(const char* name, const std::string& bytes) const {
    ASSERT_TRUE(WriteFile(folder.path() / name, bytes, Access::kEveryone).ok());
  }
  std::ofstream Open(const char* name, std::ios::openmode mode) const {
    permissions(folder.path() / name, std::filesystem::perms::owner_all);
    return std::ofstream(folder.path() / name, mode);
  }

  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  TableImage image;
  TableFiles files{folder.path()};
  std::vector<std::string> logged;
  TableReader reader{folder.path(), [this](const std::string& line) { logged.push_back(line); }};
};

TEST_F(TableReaderTest, FollowsAppendsBeyondItsMappingAndANewFile) {
  const std::shared_ptr<const Snapshot> first = reader.Current();
  Publish("2");
  EXPECT_EQ(Read(), "2");
  Publish(std::string(3 << 20, 'x'));
  EXPECT_EQ(Read().size(), 3 << 20);
  image = TableImage();
  Publish("3");
  EXPECT_EQ(Read(), "3");
  EXPECT_EQ(first->Find("a"), "1");
  EXPECT_THAT(logged, testing::IsEmpty());
}

TEST_F(TableReaderTest, NeverSeesHalfACommit) {
  std::atomic<bool> done = false;
  std::vector<std::jthread> readers;
  for (int i = 0; i < 2; ++i) {
    readers.emplace_back([&] {
      for (int last = 0; !done;) {
        const std::shared_ptr<const Snapshot> seen = reader.Current();
        ASSERT_EQ(seen->Find("a"), seen->Find("b"));
        const int now = std::stoi(std::string(seen->Find("a")));
        ASSERT_GE(now, std::exchange(last, now));
      }
    });
  }
  for (int i = 2; i < 100; ++i) {
    if (i % 10 == 0) image = TableImage();
    Publish(std::to_string(i) + std::string(5000, ' '));
  }
  done = true;
}

TEST_F(TableReaderTest, AWriteThatWasCutShortLeavesTheCommitBefore) {
  const size_t before = image.Commit().size();
  image.Put("a", "2");
  for (const char* name : {"table", "table.copy"})
    Open(name, std::ios::app) << image.Commit().substr(before, 30);
  EXPECT_EQ(Read(), "1");
  Publish("3");
  EXPECT_EQ(Read(), "3");
}

TEST_F(TableReaderTest, TheCopyServesWhileTheTableIsCutOrGone) {
  Publish("2");
  EXPECT_EQ(Read(), "2");
  Open("table", std::ios::trunc) << image.Commit().substr(0, image.Commit().size() - 1);
  EXPECT_EQ(Read(), "2");
  std::filesystem::remove(folder.path() / "table");
  EXPECT_EQ(Read(), "2");
  EXPECT_FALSE(reader.is_behind());
}

TEST_F(TableReaderTest, TheLastGoodTableOutlivesFilesThatAreRefused) {
  EXPECT_EQ(Read(), "1");
  Replace("table", "uptier-table 2\n" + std::string(100, 'x'));
  Replace("table.copy", "");
  EXPECT_EQ(Read(), "1");
  EXPECT_EQ(Read(), "1");
  EXPECT_TRUE(reader.is_behind());
  EXPECT_THAT(logged,
              testing::ElementsAre(testing::HasSubstr("a newer format"),
                                   testing::EndsWith("table.copy is refused: it is damaged")));
  ASSERT_FALSE(files.Write(image.Commit()));
  EXPECT_EQ(Read(), "1");
  EXPECT_FALSE(reader.is_behind());
}

}  // namespace
}  // namespace uptier::table
