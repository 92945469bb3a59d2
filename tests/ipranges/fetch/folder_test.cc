#include "ipranges/fetch/folder.h"

#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

class FeedFolderTest : public testing::Test {
 protected:
  TestFolder scratch;
  FeedFolder folder{scratch.path() / "feeds"};
  FeedSource source = {"host"};
};

TEST_F(FeedFolderTest, HasNoCopyUntilOneIsWritten) {
  Warnings warnings;
  EXPECT_TRUE(absl::IsNotFound(folder.ReadCopy(source, warnings).status()));
  ASSERT_OK(folder.WriteCopy(source, "192.0.2.0/24,DE\n"));
  EXPECT_EQ(folder.ReadCopy(source, warnings).value().claims.at(0).region, "host:de");
}

TEST_F(FeedFolderTest, ReadsTheStateThatItWrote) {
  const absl::Time time = absl::FromUnixSeconds(1'767'225'600);
  ASSERT_OK(folder.WriteState(
      source, {time, "digest", "url", {"\"a\"", "today"}, "error", time + absl::Hours(1)}));
  const FeedState state = folder.ReadState(source);
  EXPECT_EQ(state.confirmed, time);
  EXPECT_EQ(state.older_since, time + absl::Hours(1));
  EXPECT_EQ(state.digest + " " + state.url + " " + state.last_error, "digest url error");
  EXPECT_TRUE(state.validators == (Validators{"\"a\"", "today"}));
}

TEST_F(FeedFolderTest, AStateThatIsDamagedOrOfAnotherFormatIsEmpty) {
  ASSERT_OK(folder.WriteState(source, {.url = "url"}));
  for (const char* text : {"{", R"({"format": "2", "url": "url"})"}) {
    ASSERT_OK(WriteFile(folder.StateOf(source), text, Access::kOwner));
    EXPECT_EQ(folder.ReadState(source).url, "") << text;
  }
}

}  // namespace
}  // namespace uptier
