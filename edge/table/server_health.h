// Passive health: which servers this process has lately failed to reach.

#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "edge/table/address.h"

namespace uptier::table {

// A server that fails kFailuresToSkip times in a row is skipped, but for one trial in each
// kSkipMs. Thread-safe. While no server is failing, no call takes a lock.
class ServerHealth {
 public:
  static constexpr int kFailuresToSkip = 3;
  static constexpr int64_t kSkipMs = 5000;

  // Returns whether to try `server`. If that is its trial, other requests go on skipping it.
  bool Admit(const Address& server, int64_t now_ms);

  void Failed(const Address& server, int64_t now_ms);
  void Answered(const Address& server);

 private:
  struct Failures {
    int count = 0;
    int64_t last_ms = 0;  // The time of the last failure or trial.
  };

  std::atomic<bool> any_ = false;
  std::mutex mutex_;
  std::map<Address, Failures> failures_;
};

}  // namespace uptier::table
