#include "edge/table/accounting.h"

#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

using edge::SiteText;

TEST(Accounting, APeersPathSaysWhereTheObjectWasAndGoesIntoCacheStatus) {
  const TestNode node(SiteText("shop", "via: 'SIN'"), {.cache_status = true});
  const auto answer_with = [&](const Lines& reply) {
    const RequestPointer request = node.Begin();
    FirstHop(request);
    uptier_check_reply(request.get(), FieldList(reply).get());
    const uptier_answer answer = {200, UPTIER_MISS, uptier_describe_fetch(request.get()), 9};
    return std::string(View(uptier_result(&answer))) + " in " +
           std::string(FetchSummary::Parse(View(answer.fetch)).pop) + ": " +
           std::string(View(uptier_cache_status(request.get(), &answer).value));
  };
  EXPECT_EQ(answer_with({{"Uptier-Path", "peer_hit hkg hkg-1; hit, sin-1; fwd=miss"}}),
            "peer_hit in hkg: hkg-1; hit, sin-1; fwd=miss, fra-1; fwd=miss; ms=9");
  EXPECT_EQ(answer_with({{"Uptier-Path", "miss sin sin-1; fwd=miss"}}),
            "miss in sin: sin-1; fwd=miss, fra-1; fwd=miss; ms=9");
  EXPECT_EQ(answer_with({{"Uptier-Path", "hit nowhere x; hit"}}), answer_with({}));
  EXPECT_EQ(answer_with({}), "peer_unknown in sin: fra-1; fwd=miss; ms=9");
}

TEST(Accounting, AHopThatIsDroppedIsNotCounted) {
  const TestNode node(SiteText("shop", "via: 'SIN'"));
  Counters counters(node.folder());
  ASSERT_FALSE(counters.Create());
  uptier_plan_version(node.get());
  for (const bool drops : {true, false}) {
    const RequestPointer request = node.Begin();
    FirstHop(request);
    if (drops) uptier_drop_hop(request.get());
  }
  uint64_t fetches = 0;
  for (int half = 0; half < 2; ++half)
    counters.Harvest([&](string_view, const Counts& counts) { fetches += counts.count(); });
  EXPECT_EQ(fetches, 1);
}

}  // namespace
}  // namespace uptier::table
