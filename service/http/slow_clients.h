// Disconnects clients that take too long to send a request, or that hold a connection which a new
// client needs. An idle timeout would do neither, since a byte now and then renews it.

#pragma once

#include <cstdint>
#include <map>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace uptier {

// Tracks how long the server has been waiting for each connection, which is known by its socket.
//
// Thread-safe. A thread of its own shuts down the sockets that are overdue.
class SlowClients {
 public:
  enum class Phase : uint8_t { kAwaitingRequest, kHandling, kReplying };

  SlowClients(absl::Duration timeout, size_t max_connections);
  ~SlowClients();

  // Begins to await the socket's first request. If that makes too many connections, it shuts down
  // the one that the server has waited for longest.
  void Add(int socket);

  // Restarts the socket's timer. Only Phase::kAwaitingRequest times out.
  void Enter(Phase phase, int socket);

  // Stops tracking the socket. Call it before the socket is closed.
  void Forget(int socket);

 private:
  struct Client {
    Phase phase;
    absl::Time since;
  };

  void Sweep();

  const absl::Duration timeout_;
  const size_t max_connections_;
  absl::Mutex mutex_;
  std::map<int, Client> clients_ ABSL_GUARDED_BY(mutex_);  // Less those that were shut down.
  absl::Notification stop_;
  std::thread thread_;
};

}  // namespace uptier
