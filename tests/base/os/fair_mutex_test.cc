#include "base/os/fair_mutex.h"

#include <string>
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
        const FairLock lock(mutex);
        const int before = count;
        std::this_thread::yield();
        count = before + 1;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(count, 100);
}

TEST(FairMutex, ServesByPriorityAndThenEachPartyInTurn) {
  FairMutex mutex;
  std::string order;
  {
    std::vector<std::jthread> threads;
    const FairLock held(mutex);
    for (const Turn& turn : std::vector<Turn>{{Turn::kShared, "a"},
                                              {Turn::kShared, "a"},
                                              {Turn::kShared, "a"},
                                              {Turn::kShared, "b"},
                                              {Turn::kAhead, "2"},
                                              {Turn::kUrgent, "1"}}) {
      threads.emplace_back([&, turn] {
        const FairLock lock(mutex, turn);
        order += turn.party;
      });
      while (mutex.waiting() < threads.size()) std::this_thread::yield();
    }
  }
  EXPECT_EQ(order, "12abaa");
}

}  // namespace
}  // namespace uptier
