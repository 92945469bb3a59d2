#include "edge/varnish/vmod/connection_pool.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>
#include <vector>

namespace uptier::vmod {
namespace {

// Idle connections must leave most descriptors to the clients.
size_t MostIdle() {
  constexpr rlim_t kMost = 4096;
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min(kMost, limit.rlim_cur / 4);
}

// Returns false if the server has closed an idle connection, or has sent something unasked.
bool IsQuiet(int descriptor) {
  char byte = 0;
  return recv(descriptor, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
}

// Returns 0, or the error.
int Connect(int descriptor, const ConnectionPool::Destination& to) {
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  if (to.from != nullptr) {
    // Otherwise bind reserves a port for all destinations, and the ports soon run out.
    setsockopt(descriptor, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof(on));
    if (bind(descriptor, to.from, to.address_size) != 0) return errno;
  }
  if (connect(descriptor, to.address, to.address_size) != 0 && errno != EINPROGRESS) return errno;
  if (!Await(descriptor, POLLOUT, to.connect_timeout)) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof(error);
  if (getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &size) != 0) return errno;
  if (error != 0) return error;
  return fcntl(descriptor, F_SETFL, 0) == 0 ? 0 : errno;
}

}  // namespace

bool Await(int descriptor, short events, Seconds timeout) {
  pollfd watched = {descriptor, events, 0};
  const int milliseconds = static_cast<int>(std::clamp(timeout.count() * 1e3, 1.0, 1.0 * INT_MAX));
  int ready = 0;
  do {
    ready = poll(&watched, 1, milliseconds);
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

ConnectionPool::ConnectionPool() : most_idle_(MostIdle()) {}

std::optional<ConnectionPool::Connection> ConnectionPool::Open(const Destination& destination) {
  std::unique_lock lock(mutex_);
  Entry& entry = *groups_.try_emplace(std::string(destination.key)).first;
  const bool is_full = entry.second.in_use++ >= destination.most_in_use;
  lock.unlock();

  int error = EBUSY;
  if (Connection connection(*this, entry); !is_full) {
    connection.descriptor_ = TakeIdle(entry, destination.longest_idle);
    connection.was_kept_ = connection.descriptor_ >= 0;
    if (connection.was_kept_) return connection;
    connection.descriptor_ =
        socket(destination.address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    error = connection.descriptor_ < 0 ? errno : Connect(connection.descriptor_, destination);
    if (error == 0) return connection;
  }
  errno = error;
  return std::nullopt;
}

int ConnectionPool::TakeIdle(Entry& entry, Seconds longest_idle) {
  while (true) {
    std::unique_lock lock(mutex_);
    auto& idle = entry.second.idle;
    if (idle.empty() || Clock::now() - idle.back()->since >= longest_idle) return -1;
    const int descriptor = idle.back()->descriptor;
    idle_.erase(idle.back());
    idle.pop_back();
    lock.unlock();
    if (IsQuiet(descriptor)) return descriptor;
    close(descriptor);
  }
}

void ConnectionPool::Release(Entry& entry, int descriptor) {
  const std::scoped_lock lock(mutex_);
  --entry.second.in_use;
  if (descriptor >= 0)
    entry.second.idle.push_back(idle_.insert(idle_.end(), {descriptor, Clock::now(), &entry}));
  EraseIfEmpty(entry);
}

void ConnectionPool::EraseIfEmpty(const Entry& entry) {
  if (entry.second.in_use == 0 && entry.second.idle.empty())
    groups_.erase(groups_.find(entry.first));
}

void ConnectionPool::CloseIdle(Seconds age) {
  std::vector<int> closing;
  std::unique_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  while (!idle_.empty() && (idle_.size() > most_idle_ || now - idle_.front().since >= age)) {
    const Idle oldest = idle_.front();
    idle_.pop_front();
    oldest.entry->second.idle.pop_front();
    EraseIfEmpty(*oldest.entry);
    closing.push_back(oldest.descriptor);
  }
  lock.unlock();
  for (const int descriptor : closing) close(descriptor);
}

ConnectionPool::Connection::Connection(Connection&& other) noexcept
    : pool_(other.pool_),
      entry_(std::exchange(other.entry_, nullptr)),
      descriptor_(other.descriptor_),
      was_kept_(other.was_kept_),
      keep_(other.keep_) {}

ConnectionPool::Connection::~Connection() {
  if (entry_ == nullptr) return;
  if (!keep_ && descriptor_ >= 0) close(descriptor_);
  pool_.Release(*entry_, keep_ ? descriptor_ : -1);
}

}  // namespace uptier::vmod
