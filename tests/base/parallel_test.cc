#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ForEachInParallel, DoesEachPieceOnceWhateverTheNumberOfThreads) {
  for (const size_t threads : {1, 4, 16}) {
    std::vector<std::atomic<int>> calls(10);
    ForEachInParallel(calls.size(), threads, [&](size_t i) { ++calls.at(i); });
    EXPECT_EQ(std::count(calls.begin(), calls.end(), 1), 10) << threads;
  }
}

TEST(ForEachSlice, CoversEachItemOnce) {
  for (const int items : {0, 1, 1024, 1025, 10'000}) {
    std::vector<std::atomic<int>> calls(items);
    ForEachSlice(calls.size(), [&](size_t first, size_t end) {
      for (size_t i = first; i < end; ++i) ++calls.at(i);
    });
    EXPECT_EQ(std::count(calls.begin(), calls.end(), 1), items);
  }
}

}  // namespace
}  // namespace uptier
