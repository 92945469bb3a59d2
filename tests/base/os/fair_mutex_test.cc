#include "base/os/fair_mutex.h"

#include <mutex>
#include <thread>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(FairMutex, HasOneHolderAtATime) {
  FairMutex mutex;
  int count = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 25; ++i) {
        const std::scoped_lock lock(mutex);
        const int before = count;
        std::this_thread::yield();
        count = before + 1;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(count, 100);
}

}  // namespace
}  // namespace uptier
