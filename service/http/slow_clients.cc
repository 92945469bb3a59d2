#include "service/http/slow_clients.h"

#include <sys/socket.h>

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"

namespace uptier {
namespace {

constexpr absl::Duration kSweepInterval = absl::Milliseconds(250);

}  // namespace

SlowClients::SlowClients(absl::Duration timeout, size_t max_connections)
    : timeout_(timeout), max_connections_(max_connections), thread_([this] {
        while (!stop_.WaitForNotificationWithTimeout(kSweepInterval)) Sweep();
      }) {}

SlowClients::~SlowClients() {
  stop_.Notify();
  thread_.join();
}

void SlowClients::Add(int socket) {
  const absl::MutexLock lock(&mutex_);
  if (clients_.size() >= max_connections_) {
    const auto slowest = std::ranges::min_element(clients_, {}, [](const auto& entry) {
      return std::pair(entry.second.phase == Phase::kHandling, entry.second.since);
    });
    if (slowest != clients_.end() && slowest->second.phase != Phase::kHandling) {
      shutdown(slowest->first, SHUT_RDWR);
      clients_.erase(slowest);
    }
  }
  clients_[socket] = {Phase::kAwaitingRequest, absl::Now()};
}

void SlowClients::Enter(Phase phase, int socket) {
  const absl::MutexLock lock(&mutex_);
  if (const auto found = clients_.find(socket); found != clients_.end())
    found->second = {phase, absl::Now()};
}

void SlowClients::Forget(int socket) {
  const absl::MutexLock lock(&mutex_);
  clients_.erase(socket);
}

void SlowClients::Sweep() {
  const absl::MutexLock lock(&mutex_);
  const absl::Time limit = absl::Now() - timeout_;
  for (const auto& [socket, client] : clients_) {
    if (client.phase == Phase::kAwaitingRequest && client.since < limit)
      shutdown(socket, SHUT_RDWR);
  }
}

}  // namespace uptier
