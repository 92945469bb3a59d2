// Which sites have a fetch that is waiting for a peer.
//
// Two nodes on different plans may each hold an object while asking the other for it, and Varnish's
// waiting list has no time-out. In such a cycle, the request that was sent last finds a wait
// counted here, and so must not queue. At all other times a peer's request can, which lets a
// fallback tier fetch once for a crowd. Waits are counted by site, since the hash is not known
// before the lookup.

#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <string_view>

namespace uptier::vmod {

// Counts as a wait for as long as it exists.
class PeerWait {
 public:
  explicit PeerWait(std::string_view hostname) : count_(CountOf(hostname)) { ++count_; }
  PeerWait(const PeerWait&) = delete;
  PeerWait& operator=(const PeerWait&) = delete;
  ~PeerWait() { --count_; }

  // May also return true for a wait of another site.
  static bool IsAny(std::string_view hostname) { return CountOf(hostname) > 0; }

 private:
  // All VCLs share the counts, as they do the objects.
  static std::atomic<int>& CountOf(std::string_view hostname) {
    static std::array<std::atomic<int>, 16384> counts;
    return counts[std::hash<std::string_view>()(hostname) % counts.size()];
  }

  std::atomic<int>& count_;
};

}  // namespace uptier::vmod
