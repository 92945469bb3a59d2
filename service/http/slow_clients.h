// Disconnects clients that take too long to send a request. An idle timeout would not, since a byte
// now and then renews it.

#pragma once

#include <map>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace uptier {

// Tracks how long each connection, known by its socket, has been waiting for a complete request.
//
// Thread-safe. A thread of its own shuts down the sockets that are overdue.
class SlowClients {
 public:
  // While most of `max_connections` are taken, a client gets only a short time in place of
  // `timeout`, to make room.
  SlowClients(absl::Duration timeout, size_t max_connections);
  ~SlowClients();

  // Starts the socket's timer. Call it when the client connects, and after each reply.
  void AwaitRequest(int socket);

  // Stops the socket's timer, since a whole request has arrived.
  void RequestCame(int socket);

  // Stops tracking the socket. Call it before the socket is closed.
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
