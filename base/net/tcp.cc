#include "base/net/tcp.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/endpoint.h"
#include "base/net/socket_address.h"

namespace uptier {

absl::StatusOr<TcpConnection> TcpConnection::Open(IpAddress address, uint16_t port,
                                                  absl::Duration timeout,
                                                  std::optional<IpAddress> from) {
  const SocketAddress peer(address, port);
  TcpConnection connection(socket(peer.family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connection.fd_ >= 0) {
    const timeval limit = absl::ToTimeval(timeout);
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
      setsockopt(connection.fd_, SOL_SOCKET, option, &limit, sizeof limit);
    if (from && from->is_v4() == address.is_v4()) {
      if (const SocketAddress own(*from, 0); bind(connection.fd_, own.get(), own.size) != 0)
        return absl::ResourceExhaustedError(
            absl::StrCat("cannot connect from ", from->ToString(), ": ", std::strerror(errno)));
    }
    if (connect(connection.fd_, peer.get(), peer.size) == 0) return connection;
  }
  const int error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  const bool ours = IsShortage(error) || error == EINTR;
  return absl::Status(
      ours ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kUnavailable,
      absl::StrCat(Endpoint{address.ToString(), port}.ToString(), ": ", std::strerror(error)));
}

TcpConnection::~TcpConnection() {
  if (fd_ >= 0) close(fd_);
}

std::optional<absl::Duration> TcpConnection::HandshakeRoundTrip() const {
  tcp_info info{};
  socklen_t size = sizeof info;
  if (getsockopt(fd_, IPPROTO_TCP, TCP_INFO, &info, &size) != 0 || info.tcpi_total_retrans > 0)
    return std::nullopt;
  return absl::Microseconds(std::max(info.tcpi_rtt, 1U));
}

std::string TcpConnection::Exchange(string_view request) const {
  if (send(fd_, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) return "";
  std::string reply(size_t{64} << 10, '\0');
  // A read with a time-out is interrupted even by a tracer, or by a stop and a continue.
  const ssize_t size = TEMP_FAILURE_RETRY(recv(fd_, reply.data(), reply.size(), MSG_WAITALL));
  reply.resize(std::max<ssize_t>(0, size));
  return reply;
}

}  // namespace uptier
