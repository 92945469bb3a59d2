// Limits the number of open gRPC streams, and detects those whose reader has stopped reading.

#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "base/status.h"

namespace uptier {

// The set of open streams. Each stream holds a thread, and a stalled one also holds an old plan in
// memory. Thread-safe.
class Streams {
 public:
  // Runs `write` and returns its result. A stream writes through this so that stalls are detected.
  using Writer = absl::FunctionRef<bool(absl::FunctionRef<bool()> write)>;

  // Called for a stream at each CheckAll. `stalled` means that the stream has been in one write
  // since the previous check.
  using Inspector = std::function<void(bool stalled)>;

  explicit Streams(size_t limit) : limit_(limit) {}

  // Runs `work` as a stream and returns its status, or ResourceExhausted if there is no room. A
  // non-empty `owner` gets about a quarter of the limit at most. `inspect` is called from the
  // thread that calls CheckAll.
  absl::Status Run(const std::string& owner, Inspector inspect,
                   absl::FunctionRef<absl::Status(Writer)> work);

  // Calls every open stream's Inspector, with `mutex_` held.
  void CheckAll();

 private:
  struct Stream {
    std::string owner;
    Inspector inspect;
    bool writing = false;
    bool was_writing = false;  // The current write was already under way at the last check.
  };

  const size_t limit_;
  absl::Mutex mutex_;
  std::list<Stream> open_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
