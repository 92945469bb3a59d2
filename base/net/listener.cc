#include "base/net/listener.h"

#include <netdb.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/cleanup/cleanup.h"

namespace uptier {
namespace {

absl::StatusOr<int> Listen(const Endpoint& endpoint) {
  const addrinfo wanted = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(endpoint.host.c_str(), absl::StrCat(endpoint.port).c_str(),
                                    &wanted, &found)) {
    return BadInput(gai_strerror(error));
  }
  const absl::Cleanup release = [found] { freeaddrinfo(found); };
  const int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) {
    return fd;
  }
  const std::string cause = std::generic_category().message(errno);
  close(fd);
  return absl::UnavailableError(cause);
}

uint16_t BoundPort(int fd) {
  sockaddr_in6 address{};  // The port is at the same place in both families.
  socklen_t size = sizeof address;
  getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

}  // namespace

absl::StatusOr<Listener> OpenListener(string_view protocol, const Endpoint& endpoint) {
  ASSIGN_OR_RETURN(const int fd,
                   Annotate(Listen(endpoint), absl::StrCat("cannot listen for ", protocol, " on ",
                                                           endpoint.ToString())));
  return Listener{fd, {endpoint.host, BoundPort(fd)}};
}

}  // namespace uptier
