#include "base/os/files.h"

#include <sys/stat.h>

#include <filesystem>

#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

class FilesTest : public testing::Test {
 protected:
  static int ModeOf(const Path& path) {
    return static_cast<int>(std::filesystem::status(path).permissions());
  }

  TestFolder folder;
  Path file = folder.path() / "file";
};

TEST_F(FilesTest, AWriteReplacesContentsAndAccessAndLeavesNothingElse) {
  EXPECT_TRUE(absl::IsNotFound(ReadFile(file).status()));
  ASSERT_OK(WriteFile(file, "the first", Access::kEveryone));
  EXPECT_EQ(ModeOf(file), 0644);
  ASSERT_OK(WriteFile(file, "second", Access::kOwner));
  EXPECT_EQ(ModeOf(file), 0600);
  EXPECT_EQ(ReadFile(file).value(), "second");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(FilesTest, AWriteGoesThroughALink) {
  const Path target = folder.Write("target", "old");
  std::filesystem::create_symlink(target, file);
  ASSERT_OK(WriteFile(file, "new", Access::kOwner));
  EXPECT_EQ(ReadFile(target).value(), "new");
}

TEST_F(FilesTest, APipeIsNeverReplaced) {
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  EXPECT_ERROR(WriteFile(file, "new", Access::kOwner), "regular file");
  EXPECT_TRUE(std::filesystem::is_fifo(file));
}

TEST_F(FilesTest, AScratchFolderIsPrivateAndGoesWithItsContents) {
  {
    const ScratchFolder scratch = ScratchFolder::MakeIn(folder.path()).value();
    EXPECT_EQ(ModeOf(scratch.path()) & 0777, 0700);
    ASSERT_OK(MakeFolder(scratch.path() / "a" / "b", Access::kOwner));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(FilesTest, ALockHasOneHolderAtATime) {
  {
    const FileLock held = FileLock::Take(file).value();
    EXPECT_TRUE(absl::IsAlreadyExists(FileLock::Take(file).status()));
  }
  ASSERT_OK(FileLock::Take(file));
}

TEST(ReadFile, StopsReadingADeviceThatNeverEnds) {
  EXPECT_ERROR(ReadFile("/dev/zero"), "/dev/zero: it is larger than the limit");
}

}  // namespace
}  // namespace uptier
