// Accepts the gRPC port's connections, because gRPC itself cannot limit their number.

#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "base/ip.h"

namespace uptier {

// Accepts connections on a thread of its own until it is destroyed.
class Acceptor {
 public:
  using Client = std::pair<IpAddress, uint16_t>;  // Its address and port.

  // Takes ownership of `listener`. Calls `adopt` from the acceptor's thread with each new socket,
  // which the callee must close.
  //
  // While `limit` sockets are open, a new one takes the place of the oldest socket of a party that
  // has over a quarter of them, or else of the oldest that no party has claimed. If there is none,
  // the new one is closed at once.
  Acceptor(int listener, size_t limit, std::function<void(int fd)> adopt);
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor() { Stop(); }

  // Closes the listener. The sockets that were handed over stay open.
  void Stop();

  // Notes that `party` has authenticated on the connection from `client`. The empty party may have
  // any number of connections. Thread-safe.
  void Claim(const Client& client, const std::string& party);

 private:
  // A socket that was passed to `adopt_`. The acceptor is not told when it closes, but sees that
  // the descriptor is gone or names another inode.
  struct Socket {
    int fd;
    ino_t inode;
    uint64_t order;                    // In which the sockets were accepted.
    std::optional<std::string> party;  // Unset until it is claimed.
  };

  void Run();

  // Returns whether there is room for one more socket, after making it if need be.
  bool MakeRoom() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const int listener_;
  const size_t limit_;
  const std::function<void(int)> adopt_;
  absl::Mutex mutex_;
  std::map<Client, Socket> handed_over_ ABSL_GUARDED_BY(mutex_);
  std::thread thread_{[this] { Run(); }};
};

}  // namespace uptier
