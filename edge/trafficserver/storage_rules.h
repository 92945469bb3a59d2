// What sites mode stores and serves, where Traffic Server by itself would differ from the other
// caches, and which URLs are not worth waiting for.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "edge/table/fields.h"

namespace uptier::trafficserver {

using std::string_view;
using table::Fields;

// Returns whether a reply has a lifetime from the origin, and sets no cookie.
bool SitesMayStore(Fields reply);

// Returns whether a stored reply is fresh by its X-Accel-Expires, or nullopt if it has no valid
// one. The times are Unix seconds.
std::optional<bool> IsFreshByAccelExpires(Fields stored, int64_t received, int64_t now);

// Returns the greatest age at which stale-if-error lets a stored reply be served, or -1 if none
// does.
int64_t MostAgeOnError(Fields stored);

// Returns whether a Range header begins so early that its client can wait for the whole object.
bool IsEarlyRange(string_view range);

// The URLs whose last reply could not be stored, by their hashes. Requests for one must not wait
// for each other. A URL may be forgotten at any time. Thread-safe.
class UncacheableUrls {
 public:
  bool Has(uint64_t url) const { return slots_[url % kSlots] == url; }
  void Note(uint64_t url, bool is_cacheable);

 private:
  static constexpr size_t kSlots = 1 << 16;
  std::array<std::atomic<uint64_t>, kSlots> slots_ = {};
};

// A set of URLs, by their hashes, in which each stays while it has a Mark. Thread-safe.
class MarkedUrls {
 public:
  class Mark {
   public:
    Mark(MarkedUrls& urls, uint64_t url) : count_(urls.counts_[url % kSlots]) { ++count_; }
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;
    ~Mark() { --count_; }

   private:
    std::atomic<uint32_t>& count_;
  };

  // It is also true for a URL that shares a slot with a marked one.
  bool MayHave(uint64_t url) const { return counts_[url % kSlots] > 0; }

 private:
  static constexpr size_t kSlots = 1 << 18;
  std::array<std::atomic<uint32_t>, kSlots> counts_ = {};
};

}  // namespace uptier::trafficserver
