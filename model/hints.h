// A *hint* is a zone's statement of the region that one of its origins is in.

#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "model/origin_id.h"

namespace uptier {

// The region of each hinted origin. Regions are kept by name, since hints outlive any one
// catalogue. Copies share the zones that they have not changed, so a plan with one more hint is
// cheap to make.
class Hints {
 public:
  // One zone's hinted regions. The keys have no zone: see Key.
  using ByOrigin = std::map<OriginId, std::string>;
  static OriginId Key(const OriginId& origin) { return {origin.address, {}, origin.hostname}; }

  // Replaces all of a zone's hints.
  void SetZone(const Zone& zone, ByOrigin regions);

  // Returns a zone's hints, which may be none.
  const ByOrigin& InZone(const Zone& zone) const;

  // Returns the name of the origin's hinted region, or "" if it has no hint.
  string_view Find(const OriginId& origin) const;

  size_t CountZonesWith(IpAddress address) const;

  // Calls `visit` on every hint, in order of zone and then of origin.
  void ForEach(absl::FunctionRef<void(const OriginId&, const std::string& region)> visit) const;

 private:
  std::map<Zone, std::shared_ptr<const ByOrigin>> zones_;
};

}  // namespace uptier
