// Ports on loopback that a test owns, so that it never connects to another program.

#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>

#include "base/ip.h"
#include "base/net/url.h"
#include "tests/support/scripted_server.h"

namespace uptier {

inline IpAddress Loopback() { return IpAddress::V4(INADDR_LOOPBACK); }

inline uint16_t PortOf(const ScriptedServer& server) {
  return ServerOfUrl(server.Url()).value().port;
}

// A socket that is bound to a free port. Nothing listens on it, so by default it refuses every
// connection.
class BoundPort {
 public:
  explicit BoundPort(int type = SOCK_STREAM) : fd_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(fd_, generic, size) != 0 || getsockname(fd_, generic, &size) != 0) std::abort();
    port_ = ntohs(address.sin_port);
  }
  BoundPort(const BoundPort&) = delete;
  BoundPort& operator=(const BoundPort&) = delete;
  ~BoundPort() { close(fd_); }

  int fd() const { return fd_; }
  uint16_t port() const { return port_; }
  Endpoint endpoint() const { return {Loopback().ToString(), port_}; }

 private:
  int fd_;
  uint16_t port_ = 0;
};

}  // namespace uptier
