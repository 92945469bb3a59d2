#include "service/http/slow_clients.h"

#include <sys/socket.h>

#include <algorithm>

#include "absl/time/clock.h"

namespace uptier {
namespace {

constexpr absl::Duration kSweepInterval = absl::Milliseconds(250);
constexpr absl::Duration kTimeoutWhenCrowded = absl::Seconds(2);

}  // namespace

SlowClients::SlowClients(absl::Duration timeout, size_t max_connections)
    : timeout_(timeout), max_connections_(max_connections), thread_([this] {
        while (!stop_.WaitForNotificationWithTimeout(kSweepInterval)) Sweep();
      }) {}

SlowClients::~SlowClients() {
  stop_.Notify();
  thread_.join();
}

void SlowClients::AwaitRequest(int socket) {
  const absl::MutexLock lock(&mutex_);
  waiting_since_[socket] = absl::Now();
}

void SlowClients::RequestCame(int socket) {
  const absl::MutexLock lock(&mutex_);
  waiting_since_[socket] = absl::InfiniteFuture();
}

void SlowClients::Forget(int socket) {
  const absl::MutexLock lock(&mutex_);
  waiting_since_.erase(socket);
}

void SlowClients::Sweep() {
  const absl::MutexLock lock(&mutex_);
  const bool crowded = 4 * waiting_since_.size() > 3 * max_connections_;
  const absl::Time limit =
      absl::Now() - (crowded ? std::min(timeout_, kTimeoutWhenCrowded) : timeout_);
  for (const auto& [socket, since] : waiting_since_) {
    if (since < limit) shutdown(socket, SHUT_RDWR);
  }
}

}  // namespace uptier
