#include "service/agents/node_status_table.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(NodeStatusTable, KeepsEachNodesLatestReport) {
  NodeStatusTable table;
  table.Note("fra", {.applied_version = 1, .error = "disk full"});
  table.Note("fra", {.applied_version = 2});
  EXPECT_EQ(table.Find("fra").value().applied_version, 2);
  EXPECT_EQ(table.Find("fra").value().error, "");
  EXPECT_FALSE(table.Find("iad"));
}

}  // namespace
}  // namespace uptier
