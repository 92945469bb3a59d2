// The connections to peers and origins.
//
// Varnish's own backends do not fit: they share connections by address alone, repeat a write when a
// kept connection breaks, and do not say whether a failed request was sent. With these there is
// also no backend to create or delete when the plan changes.

#pragma once

#include <sys/socket.h>

#include <chrono>
#include <deque>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace uptier::vmod {

using Seconds = std::chrono::duration<double>;

// Thread-safe. It must outlive its connections.
class ConnectionPool {
 public:
  struct Destination {
    std::string_view key;  // A kept connection is used again only for the same key.
    const sockaddr* address = nullptr;
    socklen_t address_size = 0;
    const sockaddr* from = nullptr;  // Null, or of the same family as `address`.
    Seconds connect_timeout{};
    Seconds longest_idle{};  // An older kept connection is not used. With 0, none is.
    size_t most_in_use = 0;  // For this key.
  };

  class Connection;

  ConnectionPool();
  ConnectionPool(const ConnectionPool&) = delete;
  ConnectionPool& operator=(const ConnectionPool&) = delete;
  ~ConnectionPool() { CloseIdle(Seconds(0)); }

  // Returns a kept connection or a new one, or nullopt with errno set.
  std::optional<Connection> Open(const Destination& destination);

  // Closes the connections that have been idle for at least `age`, and the oldest of too many.
  void CloseIdle(Seconds age);

 private:
  using Clock = std::chrono::steady_clock;
  struct Group;
  using Entry = std::pair<const std::string, Group>;

  struct Idle {
    int descriptor;
    Clock::time_point since;
    Entry* entry;
  };

  // The connections of one key. It exists only while it has some.
  struct Group {
    size_t in_use = 0;
    std::deque<std::list<Idle>::iterator> idle;  // Oldest first.
  };

  // Returns the descriptor of the newest idle connection that is still open, or -1.
  int TakeIdle(Entry& entry, Seconds longest_idle);
  // Ends a use of `entry`, and keeps `descriptor` unless it is -1.
  void Release(Entry& entry, int descriptor);
  void EraseIfEmpty(const Entry& entry);  // Needs `mutex_`.

  const size_t most_idle_;
  std::mutex mutex_;
  std::unordered_map<std::string, Group> groups_;
  std::list<Idle> idle_;  // Oldest first.
};

// A blocking socket, which is closed at the end unless Keep was called.
class ConnectionPool::Connection {
 public:
  Connection(Connection&& other) noexcept;
  Connection& operator=(Connection&&) = delete;
  ~Connection();

  int descriptor() const { return descriptor_; }
  bool was_kept() const { return was_kept_; }

  void Keep() { keep_ = true; }

 private:
  friend class ConnectionPool;
  Connection(ConnectionPool& pool, Entry& entry) : pool_(pool), entry_(&entry) {}

  ConnectionPool& pool_;
  Entry* entry_;  // Null once it is moved from.
  int descriptor_ = -1;
  bool was_kept_ = false;
  bool keep_ = false;
};

// Returns whether `descriptor` has one of poll's `events`, or has failed, within `timeout`.
bool Await(int descriptor, short events, Seconds timeout);

}  // namespace uptier::vmod
