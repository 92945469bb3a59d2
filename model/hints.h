// A *hint* is a zone's statement of the region that one of its origins is in.

#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/persistent_map.h"
#include "model/origin_id.h"

namespace uptier {

// The region of each hinted origin. Regions are kept by name, since hints outlive any one
// catalogue. Copies share what they have not changed, so a plan with one more hint is cheap to
// make.
class Hints {
 public:
  // One zone's hinted regions. The keys have no zone: see Key.
  using ByOrigin = PersistentMap<OriginId, std::string>;
  static OriginId Key(const OriginId& origin) { return {origin.address, {}, origin.hostname}; }

  // Sets the origin's hint, or deletes it if `region` is empty.
  void Set(const OriginId& origin, const std::string& region);

  // Returns a zone's hints, which may be none.
  const ByOrigin& InZone(const Zone& zone) const;

  // Returns the name of the origin's hinted region, or "" if it has no hint.
  string_view Find(const OriginId& origin) const;

  // Returns, sorted, the ids under which zones have hinted `address`.
  std::vector<OriginId> IdsAt(IpAddress address) const;

  // Calls `visit` on every hint, in order of zone and then of origin.
  void ForEach(absl::FunctionRef<void(const OriginId&, const std::string& region)> visit) const;

  size_t size() const { return size_; }

 private:
  PersistentMap<Zone, ByOrigin> zones_;
  PersistentSet<OriginId> addresses_;  // The hinted origins that are not named.
  size_t size_ = 0;
};

}  // namespace uptier
