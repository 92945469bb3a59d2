#include "base/persistent_map.h"

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(PersistentMap, AgreesWithAStandardMapAndLeavesItsCopiesAlone) {
  std::mt19937 random(1);
  PersistentMap<int, int> map;
  std::map<int, int> expected;
  std::vector<std::pair<PersistentMap<int, int>, std::map<int, int>>> copies;
  for (int step = 0; step < 40'000; ++step) {
    const int key = static_cast<int>(random() % 5000);
    // The map grows in the first half of the steps, and shrinks to nearly nothing in the second.
    if (random() % 100 < (step < 20'000 ? 80 : 2)) {
      map.Set(key, step);
      expected[key] = step;
    } else {
      map.Erase(key);
      expected.erase(key);
    }
    ASSERT_EQ(map.contains(key), expected.contains(key));
    ASSERT_TRUE(map.empty() || map.back().first == expected.rbegin()->first);
    if (step % 2000 == 0) copies.emplace_back(map, expected);
  }
  const auto same = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second == b.second;
  };
  for (const auto& [copy, then] : copies) {
    EXPECT_EQ(copy.size(), then.size());
    EXPECT_TRUE(std::ranges::equal(copy, then, same));
    EXPECT_TRUE(std::ranges::equal(
        copy.From(2500), std::ranges::subrange(then.lower_bound(2500), then.end()), same));
  }
}

}  // namespace
}  // namespace uptier
