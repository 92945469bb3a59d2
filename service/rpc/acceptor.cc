#include "service/rpc/acceptor.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/time/clock.h"
#include "base/net/socket_address.h"

namespace uptier {
namespace {

ino_t InodeOf(int fd) {
  struct stat status {};
  return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

Acceptor::Acceptor(int listener, size_t limit, std::function<void(int)> adopt)
    : listener_(listener), limit_(limit), adopt_(std::move(adopt)) {}

void Acceptor::Stop() {
  if (!thread_.joinable()) return;
  shutdown(listener_, SHUT_RDWR);  // Makes accept fail with EINVAL.
  thread_.join();
  close(listener_);
}

void Acceptor::Claim(const Client& client, const std::string& party) {
  const absl::MutexLock lock(&mutex_);
  if (const auto found = handed_over_.find(client);
      found != handed_over_.end() && !found->second.party)
    found->second.party = party;
}

bool Acceptor::MakeRoom() {
  if (handed_over_.size() < limit_) return true;
  std::erase_if(handed_over_,
                [](const auto& entry) { return InodeOf(entry.second.fd) != entry.second.inode; });
  if (handed_over_.size() < limit_) return true;

  std::map<std::string, size_t> counts;
  for (const auto& [client, socket] : handed_over_) ++counts[socket.party.value_or("")];
  enum Standing : uint8_t { kOverItsShare, kUnclaimed, kStays };
  const auto standing = [&](const Socket& socket) {
    if (!socket.party) return kUnclaimed;
    return !socket.party->empty() && 4 * counts[*socket.party] > limit_ ? kOverItsShare : kStays;
  };
  const auto weakest = std::ranges::min_element(handed_over_, {}, [&](const auto& entry) {
    return std::pair(standing(entry.second), entry.second.order);
  });
  if (standing(weakest->second) == kStays) return false;
  // gRPC may close the descriptor at any moment, and a copy cannot come to name another socket.
  const int copy = fcntl(weakest->second.fd, F_DUPFD_CLOEXEC, 0);
  if (InodeOf(copy) == weakest->second.inode) shutdown(copy, SHUT_RDWR);
  close(copy);
  handed_over_.erase(weakest);
  return true;
}

void Acceptor::Run() {
  for (uint64_t order = 0;; ++order) {
    sockaddr_in6 peer{};  // Has room for either family, and its port is where IPv4's is.
    socklen_t size = sizeof peer;
    auto* address = reinterpret_cast<sockaddr*>(&peer);
    const int fd = accept4(listener_, address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
      if (errno == EINVAL) return;
      absl::SleepFor(absl::Milliseconds(10));  // Out of descriptors, most likely. Do not spin.
      continue;
    }
    if (const absl::MutexLock lock(&mutex_); MakeRoom()) {
      handed_over_[{IpAddressOf(*address), ntohs(peer.sin6_port)}] = {fd, InodeOf(fd), order};
    } else {
      close(fd);
      continue;
    }
    const int on = 1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    adopt_(fd);
  }
}

}  // namespace uptier
