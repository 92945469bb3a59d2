#include "edge/table/stages.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

using edge::SiteText;
using testing::ElementsAre;

TEST(Stages, AClientTriesHubsFirstAndAHubOnlyTheUpperTiers) {
  const TestNode node(SiteText("shop", std::string("hubs: 'HKG' via: 'SIN'") + kOriginServer));
  EXPECT_THAT(Hops(node.Begin(), UPTIER_DECLINED), ElementsAre(kHkg, kSin, kAtOrigin));
  const RequestPointer at_edge = node.Begin();
  FirstHop(at_edge);
  EXPECT_THAT(Hops(node.BeginFromPeer(Forward(at_edge)), UPTIER_DECLINED),
              ElementsAre(kSin, kAtOrigin));
}

TEST(Stages, AHubThatCannotReachARelayedSiteSendsTheEdgeOn) {
  const TestNode node(SiteText("shop", "hubs: 'HKG' via: 'SIN' relayed: true"));
  const RequestPointer at_edge = node.Begin();
  FirstHop(at_edge);
  const RequestPointer at_hub = node.BeginFromPeer(Forward(at_edge));
  EXPECT_THAT(Hops(at_hub, UPTIER_UNREACHABLE), ElementsAre(kSin, kSin));
  const uptier_reply reply = {502, UPTIER_NO_ANSWER};
  EXPECT_EQ(uptier_check_reply(at_edge.get(), uptier_reply_to_peer(at_hub.get(), &reply)),
            UPTIER_DECLINED);
}

// A seeded simulation. Each node has plans of its own, which need not agree with any other's. Some
// nodes are of the release before the modules, and do what its gate and router do.
class MixedFleet {
 public:
  static constexpr int kNodes = 6;  // Two in each of three PoPs.

  explicit MixedFleet(int seed) : random_(seed) {
    for (int i = 0; i < kNodes; ++i) {
      nodes_.push_back(std::make_unique<TestNode>(RandomSite(i), uptier_settings{},
                                                  absl::StrCat("n", i), FleetOf(i)));
      nodes_.back()->Publish(RandomSite(i));
      is_released_.push_back(random_() % 4 == 0);
    }
  }

  // Follows every hop that a request may take, as if no cache had the object and each hop failed.
  // Returns the most nodes that it passes in a row.
  int Depth(int node, const Lines& lines, bool from_peer, int so_far = 0) {
    if (so_far > kNodes) return so_far;
    const FieldList fields(lines);
    const bool has_role =
        ValueOf(View(fields.get()), "Uptier-Hop").find(";as=") != string_view::npos;
    if (is_released_[node] && from_peer) {
      const bool is_in_step = ValueOf(View(fields.get()), "Uptier-Terms") == "7" ||
                              ValueOf(View(fields.get()), "Uptier-Generation").empty();
      EXPECT_EQ(is_in_step, !has_role);
      return 1;
    }
    const RequestPointer request = from_peer ? nodes_[node]->BeginFromPeer(lines)
                                             : nodes_[node]->Begin(absl::StrCat("/", random_()));
    int depth = 0;
    for (const uptier_hop* hop = FirstHop(request); hop != nullptr && hop->is_peer;
         hop = uptier_next_hop(request.get(), UPTIER_DECLINED)) {
      const Lines sent = is_released_[node] ? Lines{{"Uptier-Site", "shop.example"},
                                                    {"Uptier-Terms", "7"},
                                                    {"Uptier-Hop", "replay"}}
                                            : Forward(request, lines);
      const int next = View(hop->endpoint)[strlen("198.51.100.1")] - '0';
      depth = std::max(depth, Depth(next, sent, true, so_far + 1));
    }
    return 1 + depth;
  }

 private:
  static std::string FleetOf(int self) {
    std::string text = absl::StrCat("fleet { pop: 'P", self / 2, "'");
    for (int i = 0; i < kNodes; ++i)
      absl::StrAppend(&text, " nodes { name: 'n", i, "' pop: 'P", i / 2, "' ip: '198.51.100.1", i,
                      "' port: 7443 weight: 1 }");
    return text + "}";
  }

  std::string RandomSite(int self) {
    std::string text = absl::StrCat("terms: 7", kOriginServer);
    for (const char* field : {"via", "hubs", "hubs"}) {
      if (random_() % 2 == 0)
        absl::StrAppend(&text, " ", field, ": 'P", (self / 2 + 1 + random_() % 2) % 3, "'");
    }
    for (const char* flag : {"upper_tier", "is_hub"})
      absl::StrAppend(&text, " ", flag, ": ", random_() % 2);
    return SiteText("shop", text);
  }

  std::mt19937 random_;
  std::vector<std::unique_ptr<TestNode>> nodes_;
  std::vector<bool> is_released_;
};

TEST(Stages, NoMixOfPlansAndReleasesLoops) {
  TestNode::now_ms = 0;
  int deepest = 0;
  for (int seed = 0; seed < 40; ++seed) {
    MixedFleet fleet(seed);
    for (int request = 0; request < 30; ++request)
      deepest = std::max(deepest, fleet.Depth(request % MixedFleet::kNodes, {}, false));
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
  EXPECT_EQ(deepest, 4);  // An edge, a hub, an upper tier and a former holder.
}

}  // namespace
}  // namespace uptier::table
