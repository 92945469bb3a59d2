#include "service/config/setup.h"

#include "ipranges/fetch/folder.h"
#include "store/store.h"
#include "tests/service/config/config_fixture.h"
#include "tests/support/scenario.h"

namespace uptier {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::SizeIs;

using SetupTest = ConfigFilesTest;

TEST_F(SetupTest, AWitnessMustFitTheInventory) {
  config.failover.witnesses = {{.name = "fra"}};
  EXPECT_ERROR(Load(), "name of a PoP");
  config.failover.witnesses = {{.name = "a", .contour = "moon"}};
  EXPECT_ERROR(Load(), "contour \"moon\"");
}

TEST_F(SetupTest, AContoursOwnServiceKeepsOnlyItsPopsAndNodes) {
  config.files.nodes = service.Write("nodes.csv", "pop,address\nFRA,192.0.2.1\nAKL,192.0.2.2\n");
  config.contour.name = "isle";
  const auto setup = Load().value();
  EXPECT_EQ(setup->pops->size(), 1);
  ASSERT_THAT(setup->deployment.nodes, SizeIs(1));
  EXPECT_EQ(setup->deployment.nodes.begin()->second.pop, "AKL");
}

TEST_F(SetupTest, TheOriginsFileObeysTheQuotaAndTheAddressGuard) {
  config.files.origins = service.Write(
      "origins.csv", "zone,hostname,origin\nshop,a.example,192.0.2.1\nshop,b.example,192.0.2.2\n");
  EXPECT_THAT(Load().value()->file_origins, SizeIs(2));
  config.origins_per_zone = 1;
  EXPECT_ERROR(Load(), "quota");
  config.files.fleet_ranges = {IpPrefix::Parse("192.0.2.0/24").value()};
  EXPECT_ERROR(Load(), "fleet's own");
}

TEST_F(SetupTest, AContoursTokenIsOneLine) {
  config.contour.token_file = service.Write("token", " secret\n");
  EXPECT_EQ(Load().value()->follow_token, "secret");
  service.Write("token", "one\ntwo\n");
  EXPECT_ERROR(Load(), "one line");
}

TEST_F(SetupTest, ADamagedCopyOfAFeedIsLeftOutWithAWarning) {
  config.feeds = {{"aws", {"https://mirror.example/aws.json"}}};
  const Path folder = StateFolder{config.state}.feeds();
  ASSERT_OK(MakeFolder(folder, Access::kOwner));
  const auto has_copy_with = [&](string_view text) {
    EXPECT_TRUE(WriteFile(FeedFolder(folder).FileOf(config.feeds[0]), text, Access::kOwner).ok());
    return MergeRanges(*Load().value(), warnings).CopyOf("aws") != nullptr;
  };
  EXPECT_TRUE(has_copy_with(kTestRanges));
  EXPECT_FALSE(has_copy_with("{"));
  EXPECT_THAT(warnings.Lines(), Contains(HasSubstr("left out")));
}

}  // namespace
}  // namespace uptier
