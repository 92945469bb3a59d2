#include "base/os/signals.h"

#include <csignal>
#include <thread>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Signals, WaitUntilAskedForAndTellAReloadFromAStop) {
  // A thread of its own, so that the signals are blocked for no other test.
  std::thread([] {
    const Signals signals;
    EXPECT_EQ(signals.Wait(absl::ZeroDuration()), Signals::Event::kNone);
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
      std::raise(number);
      EXPECT_EQ(signals.Wait(absl::ZeroDuration()),
                number == SIGHUP ? Signals::Event::kReload : Signals::Event::kStop);
    }
  }).join();
}

}  // namespace
}  // namespace uptier
