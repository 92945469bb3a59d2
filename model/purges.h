// The purges of one named origin, in two forms. A purge deletes nothing in either.
//
// Each purge has a *serial*, which is higher than any before it. The PurgeLog lists the purges with
// their serials, for a cache with a module, which stamps each object with the newest serial that it
// knew when the fetch began. Purges says the same more coarsely, for a cache without one: there the
// serial is a *generation*, which is part of the cache key, so old copies are never asked for
// again.
//
// A serial is the time in microseconds where it can be, so that none is ever used twice, even by a
// service that was restored from a backup.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/persistent_map.h"
#include "base/status.h"

namespace uptier {

// The generations of a named origin. Generation 0 adds nothing to a cache key.
struct Purges {
  // Every node holds the list, so one more URL than this purges the whole hostname in its place.
  static constexpr size_t kMaxUrls = 1000;

  uint64_t all = 0;                      // The generation of the whole hostname.
  std::map<std::string, uint64_t> urls;  // Generations by path. Each is newer than `all`.

  void PurgeAll(absl::Time now);
  void PurgeUrl(const std::string& path, absl::Time now);

  // Adds the purges of `other`, keeping the newer generation wherever both have one.
  void Merge(const Purges& other);

  // Returns the serial of the newest purge, or 0 if there was none.
  uint64_t newest() const;

  bool operator==(const Purges&) const = default;
};

// The purges that are in force on a named origin. A copy takes constant time.
class PurgeLog {
 public:
  // Every node holds every log, so the logs of one zone have at most this many entries together.
  static constexpr size_t kMaxEntriesPerZone = 131'072;

  struct Entry {
    uint64_t key = 0;  // See base/purge/purge_key.h.
    uint64_t serial = 0;
    uint64_t version = 0;       // The first plan version that has the entry.
    uint32_t prefix_bytes = 0;  // The length of a prefix, with its hostname. Otherwise 0.
    bool soft = false;

    bool operator==(const Entry&) const = default;
  };

  PurgeLog() = default;
  PurgeLog(uint64_t generation, uint64_t horizon) : generation_(generation), horizon_(horizon) {}

  // Returns the log of an origin whose only record is `purges`.
  static PurgeLog Covering(const Purges& purges) { return {purges.all, purges.newest()}; }

  // The serial of the last hard purge of the whole site.
  uint64_t generation() const { return generation_; }
  // The purges up to this serial are forgotten, so an object with a lower stamp counts as purged.
  uint64_t horizon() const { return horizon_; }
  size_t size() const { return newest_first_.size(); }

  // Adds an entry, unless it is behind the horizon.
  void Add(const Entry& entry);

  // Forgets the `count` oldest entries, which must exist, and raises the horizon to cover them.
  void DropOldest(size_t count);

  // Takes on the entries of `earlier` that are beyond the horizon. This log must have none yet.
  void Inherit(const PurgeLog& earlier);

  // Returns the entries whose serials are above `serial`, oldest first.
  std::vector<Entry> After(uint64_t serial) const;

  // Returns the serial of the newest entry that plan `version` had, or 0 if none of them is left.
  uint64_t SerialAt(uint64_t version) const;

  // Compares two states of one origin's log, in constant time. Entries never change, and leave only
  // as the horizon rises, so their number stands for them.
  bool operator==(const PurgeLog& other) const {
    return generation_ == other.generation_ && horizon_ == other.horizon_ && size() == other.size();
  }

 private:
  uint64_t generation_ = 0;
  uint64_t horizon_ = 0;
  PersistentMap<uint64_t, Entry> newest_first_;  // By the complement of the serial.
};

// What one purge covers.
struct PurgeTarget {
  enum class Kind : uint8_t { kSite, kUrl, kPrefix, kTag };

  static constexpr size_t kMaxTagBytes = 1024;

  Kind kind = Kind::kSite;
  std::string hostname;  // A wildcard only for kSite. Empty for kTag.
  std::string text;      // The path, the start of paths, or the tag.
  bool soft = false;

  // Each of these checks what a customer wrote, and returns it as a hard purge.
  static absl::StatusOr<PurgeTarget> ParseSite(string_view text);
  static absl::StatusOr<PurgeTarget> ParseUrl(string_view text);
  static absl::StatusOr<PurgeTarget> ParsePrefix(string_view text);
  static absl::StatusOr<PurgeTarget> ParseTag(string_view text);

  // Returns the target as an entry of a log, with no serial or version yet.
  PurgeLog::Entry ToEntry() const;

  // Returns "www.shop.example/a", "prefix www.shop.example/a/" or "tag news (soft)".
  std::string ToString() const;
};

}  // namespace uptier
