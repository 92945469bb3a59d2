#include "base/net/socket_table.h"

#include <libmnl/libmnl.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/net/socket_address.h"

namespace uptier {
namespace {

// Sends `request`, and calls `on_reply` with `state` for each reply. Returns an errno, or 0.
int AskKernel(uint16_t type, uint16_t flags, const inet_diag_req_v2& request, mnl_cb_t on_reply,
              void* state) {
  const std::unique_ptr<mnl_socket, decltype(&mnl_socket_close)> link(
      mnl_socket_open2(NETLINK_SOCK_DIAG, SOCK_CLOEXEC), mnl_socket_close);
  if (link == nullptr) return errno;
  alignas(nlmsghdr) std::array<char, 32768> buffer;
  nlmsghdr* header = mnl_nlmsg_put_header(buffer.data());
  header->nlmsg_type = type;
  header->nlmsg_flags = NLM_F_REQUEST | flags;
  std::memcpy(mnl_nlmsg_put_extra_header(header, sizeof request), &request, sizeof request);
  if (mnl_socket_sendto(link.get(), header, header->nlmsg_len) < 0) return errno;
  int result = MNL_CB_OK;
  while (result == MNL_CB_OK) {
    const ssize_t size = mnl_socket_recvfrom(link.get(), buffer.data(), buffer.size());
    result = size < 0 ? MNL_CB_ERROR : mnl_cb_run(buffer.data(), size, 0, 0, on_reply, state);
  }
  return result == MNL_CB_ERROR ? errno : 0;
}

IpAddress RemoteAddressOf(const inet_diag_msg& entry) {
  if (entry.idiag_family == AF_INET) return IpAddress::V4(ntohl(entry.id.idiag_dst[0]));
  sockaddr_in6 address = {.sin6_family = AF_INET6};
  std::memcpy(&address.sin6_addr, entry.id.idiag_dst, sizeof address.sin6_addr);
  return IpAddressOf(reinterpret_cast<const sockaddr&>(address));
}

int ReadTcpInfo(const nlattr* attribute, void* info) {
  if (mnl_attr_get_type(attribute) == INET_DIAG_INFO) {
    std::memcpy(info, mnl_attr_get_payload(attribute),
                std::min<size_t>(mnl_attr_get_payload_len(attribute), sizeof(tcp_info)));
  }
  return MNL_CB_OK;
}

int AddSocket(const nlmsghdr* reply, void* sockets) {
  const auto& entry = *static_cast<const inet_diag_msg*>(mnl_nlmsg_get_payload(reply));
  tcp_info info{};
  mnl_attr_parse(reply, sizeof entry, ReadTcpInfo, &info);
  static_cast<std::vector<TcpSocket>*>(sockets)->push_back(
      {.remote_address = RemoteAddressOf(entry),
       .remote_port = ntohs(entry.id.idiag_dport),
       .since_sent = absl::Milliseconds(info.tcpi_last_data_sent),
       .since_received = absl::Milliseconds(info.tcpi_last_data_recv),
       .id = {.sdiag_family = entry.idiag_family, .sdiag_protocol = IPPROTO_TCP, .id = entry.id}});
  return MNL_CB_OK;
}

}  // namespace

absl::Status TcpSocket::Abort() const {
  const int error = AskKernel(SOCK_DESTROY, NLM_F_ACK, id, nullptr, nullptr);
  if (error == 0 || error == ENOENT || error == ESTALE)
    return absl::OkStatus();  // Or it is closed.
  return absl::PermissionDeniedError(
      absl::StrCat("cannot abort a connection: ", std::strerror(error)));
}

absl::StatusOr<std::vector<TcpSocket>> ConnectionsTo(const TcpServers& servers) {
  std::set<std::pair<uint8_t, uint16_t>> queries;
  for (const auto& [address, port] : servers)
    queries.emplace(address.is_v4() ? AF_INET : AF_INET6, port);
  std::vector<TcpSocket> sockets;
  for (const auto& [family, port] : queries) {
    const inet_diag_req_v2 request = {.sdiag_family = family,
                                      .sdiag_protocol = IPPROTO_TCP,
                                      .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                                      .idiag_states = 1 << TCP_ESTABLISHED,
                                      .id = {.idiag_dport = htons(port)}};
    if (const int error = AskKernel(SOCK_DIAG_BY_FAMILY, NLM_F_DUMP, request, AddSocket, &sockets))
      return absl::UnavailableError(
          absl::StrCat("cannot list connections: ", std::strerror(error)));
  }
  std::erase_if(sockets, [&](const TcpSocket& socket) {
    return !servers.contains({socket.remote_address, socket.remote_port});
  });
  return sockets;
}

}  // namespace uptier
