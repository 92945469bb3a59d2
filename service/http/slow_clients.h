// Cuts off clients that take too long to send a request. An idle time-out would not, since a byte
// now and then renews it.

#pragma once

#include <map>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace uptier {

// Thread-safe. It has a thread of its own. Connections are known by their sockets.
class SlowClients {
 public:
  // While most of `max_connections` are taken, a client gets only a short time, to make room.
  SlowClients(absl::Duration timeout, size_t max_connections);
  ~SlowClients();

  // It has connected, or has had its answer.
  void AwaitRequest(int socket);
  void RequestCame(int socket);

  // Call it before the socket is closed.
  void Forget(int socket);

 private:
  void Sweep();

  const absl::Duration timeout_;
  const size_t max_connections_;
  absl::Mutex mutex_;
  std::map<int, absl::Time> waiting_since_ ABSL_GUARDED_BY(mutex_);
  absl::Notification stop_;
  std::thread thread_;
};

}  // namespace uptier
