#include "model/deployment.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;

Node DeployedNode(const char* name, const char* ip, uint32_t port = Node::kDefaultPort) {
  return {name, "fra", Ip(ip), port};
}

TEST(Node, NormalizeNamesItAndSpellsItsPopAsTheInventoryDoes) {
  const Inventory pops({Pop{"FRA"}});
  const Node node = Normalize(DeployedNode("", "192.0.2.1"), pops).value();
  EXPECT_EQ(node.name, "192.0.2.1:7443");
  EXPECT_EQ(node.pop, "FRA");
  EXPECT_EQ(Normalize(DeployedNode("FRA-1", "192.0.2.1"), pops).value().name, "fra-1");
  EXPECT_ERROR(Normalize(Node{"a", "SIN", Ip("192.0.2.1")}, pops), "SIN");
}

TEST(Node, CheckNamesTheFieldThatIsInvalid) {
  const IpAddress ip = Ip("192.0.2.1");
  for (const auto& [node, words] : {std::pair(Node{"a"}, "address"),
                                    {Node{"a", "", ip, 65536}, "port"},
                                    {Node{"a", "", ip, 1, 0}, "weight"},
                                    {Node{"a", "", ip, 1, 101}, "weight"},
                                    {Node{"a;", "", ip}, "node name"}}) {
    EXPECT_TRUE(absl::IsInvalidArgument(CheckNode(node))) << words;
    EXPECT_ERROR(CheckNode(node), words);
  }
}

TEST(Nodes, EnrollingAgainKeepsADrainAndNoTwoShareAnEndpoint) {
  Nodes nodes;
  ASSERT_OK(Enrol(DeployedNode("a", "192.0.2.1"), nodes));
  nodes["a"].drained = true;
  ASSERT_OK(Enrol(DeployedNode("a", "192.0.2.1"), nodes));
  EXPECT_TRUE(nodes["a"].drained);
  EXPECT_TRUE(absl::IsAlreadyExists(Enrol(DeployedNode("b", "192.0.2.1"), nodes)));
  EXPECT_EQ(nodes.size(), 1);
}

TEST(Nodes, AreFoundByNameByEndpointOrByAnAddressOfTheirOwn) {
  const Nodes nodes = {{"a", DeployedNode("a", "192.0.2.1", 1)},
                       {"b", DeployedNode("b", "192.0.2.1", 2)},
                       {"c", DeployedNode("c", "192.0.2.3")}};
  for (const auto& [text, name] : {std::pair("A", "a"), {"192.0.2.1:2", "b"}, {"192.0.2.3", "c"}})
    EXPECT_EQ(RequireNode(text, nodes).value()->name, name);
  EXPECT_ERROR(RequireNode("192.0.2.1", nodes), "several");
  EXPECT_TRUE(absl::IsNotFound(RequireNode("d", nodes).status()));
}

TEST(Deployment, TheNodesFileReplacesItsOwnNodesAndKeepsDrainsAndEnrolledNodes) {
  Deployment deployment = {.nodes = {{"drained", DeployedNode("drained", "192.0.2.1")},
                                     {"unlisted", DeployedNode("unlisted", "192.0.2.2")},
                                     {"enrolled", DeployedNode("enrolled", "192.0.2.3")},
                                     {"clashes", DeployedNode("clashes", "192.0.2.4")}}};
  deployment.nodes["drained"].drained = true;
  deployment.nodes["unlisted"].from_file = true;
  deployment.AdoptFileNodes({{"drained", DeployedNode("drained", "192.0.2.4")}});
  ASSERT_THAT(deployment.nodes, ElementsAre(testing::Key("drained"), testing::Key("enrolled")));
  EXPECT_TRUE(deployment.nodes["drained"].drained);
  EXPECT_EQ(deployment.nodes["drained"].address, Ip("192.0.2.4"));
}

TEST(Deployment, TheGuardRefusesTheNodesAddresses) {
  const Deployment deployment = {.nodes = {{"a", DeployedNode("a", "192.0.2.1")}}};
  EXPECT_FALSE(deployment.Guard().Allows(Ip("192.0.2.1")));
  EXPECT_TRUE(deployment.Guard().Allows(Ip("192.0.2.2")));
}

TEST(Deployment, WithinAnInventoryHasOnlyTheNodesOfItsPops) {
  const Deployment deployment = {.nodes = {{"a", {"a", "fra"}}, {"b", {"b", "gone"}}}};
  EXPECT_EQ(deployment.Within(Inventory({Pop{"FRA"}})).nodes, (Nodes{{"a", {"a", "FRA"}}}));
}

}  // namespace
}  // namespace uptier
