// Limits the number of open gRPC streams, and detects those whose reader has stopped reading.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/synchronization/mutex.h"
#include "base/status.h"

namespace uptier {

// The set of open streams. A stalled one holds an old plan in memory. Thread-safe.
class Streams {
 public:
  // Called for a stream at each CheckAll. `stalled` means that the stream has been in one write
  // since the previous check.
  using Inspector = std::function<void(bool stalled)>;

  // One stream's place in the set, until it is destroyed.
  class Ticket {
   public:
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    // Call it before and after each write, so that stalls are detected.
    void set_writing(bool writing) { state_ = writing ? State::kWriting : State::kIdle; }

   private:
    friend class Streams;
    enum class State : uint8_t { kIdle, kWriting, kWritingAtLastCheck };

    Ticket(Streams& streams, std::string owner, Inspector inspect)
        : streams_(streams), owner_(std::move(owner)), inspect_(std::move(inspect)) {}

    Streams& streams_;
    const std::string owner_;
    const Inspector inspect_;
    std::atomic<State> state_ = State::kIdle;
  };

  explicit Streams(size_t limit) : limit_(limit) {}

  // Adds a stream, or returns ResourceExhausted if there is no room. A non-empty `owner` gets about
  // a quarter of the limit at most. `inspect` is called from the thread that calls CheckAll.
  absl::StatusOr<std::unique_ptr<Ticket>> Open(const std::string& owner, Inspector inspect);

  // Calls every open stream's Inspector, with `mutex_` held.
  void CheckAll();

 private:
  const size_t limit_;
  absl::Mutex mutex_;
  absl::flat_hash_set<Ticket*> open_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, size_t> owned_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
