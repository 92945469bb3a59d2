#include "edge/table/sampling.h"

#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

using edge::SiteText;
using testing::ElementsAre;

std::vector<int> SentDirect(const TestNode& node, int64_t ms_between) {
  std::vector<int> direct;
  for (int i = 0; i < 3200; ++i, TestNode::now_ms += ms_between) {
    if (EndpointOf(FirstHop(node.Begin("/" + std::to_string(i)))) == kAtOrigin) direct.push_back(i);
  }
  return direct;
}

TEST(Sampling, NodesSendTheSameSmallShareDirectAndAtABoundedRate) {
  const std::string site =
      SiteText("shop", std::string("via: 'SIN' samples_misses: true") + kOriginServer);
  const std::vector<int> direct = SentDirect(TestNode(site), 5000);
  EXPECT_NEAR(static_cast<double>(direct.size()), 100, 30);
  EXPECT_EQ(SentDirect(TestNode(site), 5000), direct);
  EXPECT_THAT(SentDirect(TestNode(site), 0), testing::SizeIs(2));
  EXPECT_THAT(Hops(TestNode(site).Begin("/" + std::to_string(direct[0])), UPTIER_UNREACHABLE),
              ElementsAre(kAtOrigin, kSin));
  EXPECT_THAT(
      SentDirect(TestNode(SiteText("shop", std::string("via: 'SIN'") + kOriginServer)), 5000),
      testing::IsEmpty());
}

}  // namespace
}  // namespace uptier::table
