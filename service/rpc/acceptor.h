// Accepts the gRPC port's connections, because gRPC itself cannot limit their number.

#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace uptier {

// Accepts connections on a thread of its own until it is destroyed.
class Acceptor {
 public:
  // Takes ownership of `listener`. Calls `adopt` from the acceptor's thread with each new socket,
  // which the callee must close. While `limit` sockets are open, new ones are closed at once.
  Acceptor(int listener, size_t limit, std::function<void(int fd)> adopt);
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor();

 private:
  // A socket that was passed to `adopt_`. The acceptor is not told when it closes, but sees that
  // the descriptor is gone or names another inode.
  struct Socket {
    int fd;
    ino_t inode;
  };

  void Run();

  const int listener_;
  const size_t limit_;
  const std::function<void(int)> adopt_;
  std::vector<Socket> handed_over_;
  std::thread thread_{[this] { Run(); }};
};

}  // namespace uptier
