#include "bench/replay/cache_simulation.h"

#include "tests/support/matchers.h"

namespace uptier::replay {
namespace {

TEST(Caches, EachPopEvictsItsLeastRecentlyUsedObject) {
  Caches caches(2, 2);
  for (const uint64_t object : {1, 2}) EXPECT_FALSE(caches.Touch(0, object));
  EXPECT_TRUE(caches.Touch(0, 1));
  EXPECT_FALSE(caches.Touch(0, 3));
  EXPECT_TRUE(caches.Touch(0, 1));
  EXPECT_FALSE(caches.Touch(0, 2));
  EXPECT_FALSE(caches.Touch(1, 1));
}

TEST(RequestStream, TheSeedDecidesTheRequests) {
  const auto objects = [](uint64_t seed) {
    const uint64_t keys[] = {7, 8};
    std::vector<uint64_t> drawn;
    for (const Request& request : RequestStream({seed, 20}).NextRound(keys, 3))
      drawn.push_back(request.object);
    return drawn;
  };
  EXPECT_EQ(objects(1), objects(1));
  EXPECT_NE(objects(1), objects(2));
}

}  // namespace
}  // namespace uptier::replay
