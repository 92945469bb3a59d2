#include "store/files/input_files.h"

#include <string>
#include <vector>

#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"
#include "tests/support/test_folder.h"

namespace uptier {
namespace {

class InputFilesTest : public testing::Test {
 protected:
  absl::StatusOr<Plan> Load(const std::vector<std::string>& down = {}) {
    return LoadPlan(files, {}, down, warnings);
  }

  TestFolder folder;
  BoundPort name_server{SOCK_DGRAM};  // So that no look-up can leave this machine.
  InputFiles files = {.pops = folder.Write("pops.csv", "pop,lat,lon\nFRA,50,9\nSIN,1,104\n"),
                      .resolvers = {name_server.endpoint().ToString()}};
  Warnings warnings;
};

TEST_F(InputFilesTest, EachFileReachesThePlan) {
  files.probes =
      folder.Write("probes.csv", "pop,target,rtt_ms\nSIN,192.0.2.1,2\nORD,192.0.2.1,1\n");
  files.ranges = {folder.Write("host.csv", "192.0.2.0/24,SG\n")};
  files.origins =
      folder.Write("origins.csv", "zone,hostname,origin\nshop,shop.example,192.0.2.1\n");
  files.hints = folder.Write("hints.csv", "zone,ip,vendor,region\nshop,shop.example,host,sg\n");
  files.nodes = folder.Write("nodes.csv", "pop,ip\nFRA,198.51.100.1\n");
  const Plan plan = Load({"sin"}).value();
  EXPECT_TRUE(plan.measurements().probes().Find(Ip("192.0.2.1")) != nullptr);
  EXPECT_EQ(
      plan.catalogue().NameOf(plan.Decide(OriginId::Parse("shop.example", "shop").value()).region),
      "host:sg");
  EXPECT_EQ(plan.deployment().nodes.size(), 1);
  EXPECT_EQ(plan.overrides().down.at(0), plan.pops().Find("SIN"));
  EXPECT_THAT(warnings.Lines().at(0), testing::HasSubstr("probes.csv:3:"));
}

TEST_F(InputFilesTest, RefusesANameThatNoFileDeclares) {
  ASSERT_OK(Load());
  EXPECT_ERROR(Load({"ORD"}), "--down");
  files.sealed_contours = {"eu"};
  EXPECT_ERROR(Load(), "contour.sealed");
  files.sealed_contours = {};
  files.hints = folder.Write("hints.csv", "zone,ip,vendor,region\nshop,a.example,aws,us-east-1\n");
  EXPECT_TRUE(absl::IsNotFound(Load().status()));
  EXPECT_ERROR(Load(), "a.example");
}

TEST_F(InputFilesTest, TheLastRegionFileWins) {
  for (const std::string city : {"First", "Last"})
    files.regions.push_back(
        folder.Write(city, "vendor,region,lat,lon,city\naws,us-east-1,1,2," + city + "\n"));
  const Catalogue catalogue = LoadCatalogue(files).value();
  EXPECT_EQ(catalogue[catalogue.Find("aws:us-east-1")].city, "Last");
}

TEST_F(InputFilesTest, TheInventoryMayBeAListOfAtlasProbes) {
  EXPECT_EQ(LoadInventory({.pops = folder.Write("atlas", R"([{"id": 7}])")}).value()[0].name, "7");
}

}  // namespace
}  // namespace uptier
