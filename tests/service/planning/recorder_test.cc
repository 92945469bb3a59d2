#include "service/planning/recorder.h"

#include <set>

#include "tests/support/matchers.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::SizeIs;
using testing::StartsWith;

class RecorderTest : public testing::Test {
 protected:
  RecorderTest() { recorder_.Configure(folder.path(), /*keep=*/absl::Hours(24)); }

  void RecordAt(absl::Duration since_new_year) {
    const Sample sample = {
        .pop = plan_.pops().Find("ORD"), .target = Ip("192.0.2.1"), .rtt_ms = 2.5};
    recorder_.Record({&sample, 1}, plan_.pops(),
                     absl::FromUnixSeconds(1'767'225'600) + since_new_year);
  }

  std::set<std::string> Files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
      names.insert(entry.path().filename());
    return names;
  }

  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();

 private:
  const Plan plan_ = Scenario().Build();
  Recorder recorder_;
};

TEST_F(RecorderTest, ADaysSamplesGoIntoOneFile) {
  RecordAt(absl::ZeroDuration());
  RecordAt(absl::Seconds(86'399));
  ASSERT_THAT(Files(), SizeIs(1));
  EXPECT_THAT(
      ReadFile(folder.path() / *Files().begin()).value(),
      testing::EndsWith("\n1767225600,ORD,192.0.2.1,2.5,,\n1767311999,ORD,192.0.2.1,2.5,,\n"));
}

TEST_F(RecorderTest, DeletesOnlyItsOwnFilesOnceTheirLastSampleIsTooOld) {
  ASSERT_OK(WriteFile(folder.path() / "notes.csv", "", Access::kOwner));
  for (const int hours : {0, 24, 49}) RecordAt(absl::Hours(hours));
  EXPECT_THAT(Files(), ElementsAre("notes.csv", StartsWith("probes-20260102"),
                                   StartsWith("probes-20260103")));
}

}  // namespace
}  // namespace uptier
