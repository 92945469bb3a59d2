#include "store/files/nodes_file.h"

#include <string>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

absl::StatusOr<Nodes> NodesIn(const std::string& rows) {
  return ReadNodes(File("pop,ip,port,weight,node\nfra,192.0.2.1,80,2,One\n" + rows),
                   Inventory({{.name = "FRA"}}));
}

TEST(NodesFile, AppliesDefaultsAndMarksEachNodeAsTheFiles) {
  const Nodes nodes = NodesIn("FRA,192.0.2.1,,,\n").value();
  EXPECT_TRUE(nodes.at("one") == (Node{"one", "FRA", Ip("192.0.2.1"), 80, 2, false, true}));
  EXPECT_EQ(nodes.at("192.0.2.1:7443").weight, 1);
}

TEST(NodesFile, RefusesARepeatAnUnknownPopAndANumberOutOfRange) {
  for (const auto& [row, words] : {std::pair("FRA,192.0.2.2,,,ONE\n", "repeated"),
                                   {"FRA,192.0.2.1,80,,two\n", "192.0.2.1:80"},
                                   {"SIN,192.0.2.2,,,\n", "SIN"},
                                   {"FRA,192.0.2.2,65536,,\n", "f.csv:3: port"},
                                   {"FRA,192.0.2.2,,0,\n", "f.csv:3: weight"}}) {
    EXPECT_ERROR(NodesIn(row), words);
  }
}

TEST(NodesFile, RefusesAPortThatMayBeThousands) {
  const Inventory pops({{.name = "FRA"}});
  EXPECT_ERROR(ReadNodes(File("pop;ip;port\nFRA;192.0.2.1;8.000\n"), pops), "ambiguous");
}

}  // namespace
}  // namespace uptier
