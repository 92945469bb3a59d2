// An outgoing TCP connection.

#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "base/ip.h"

namespace uptier {

// Returns whether an errno means that this machine has run short of a resource. Such an error says
// nothing about the other end.
inline bool IsShortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM;
}

class TcpConnection {
 public:
  // Connects within `timeout`, which also bounds each later read and write. ResourceExhausted means
  // that the fault is this machine's, and says nothing about the other end. The connection comes
  // from the address `from`, if that is of the same family.
  static absl::StatusOr<TcpConnection> Open(IpAddress address, uint16_t port,
                                            absl::Duration timeout,
                                            std::optional<IpAddress> from = {});

  TcpConnection(TcpConnection&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~TcpConnection();

  // Returns the handshake's round trip as the kernel timed it, which a busy processor does not
  // lengthen. Returns nullopt if a packet had to be sent again.
  std::optional<absl::Duration> HandshakeRoundTrip() const;

  // Sends `request`, and returns what comes back until the other end closes, up to 64 KiB.
  std::string Exchange(string_view request) const;

 private:
  explicit TcpConnection(int fd) : fd_(fd) {}

  int fd_;
};

}  // namespace uptier
