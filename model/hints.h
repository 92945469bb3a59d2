// Customers' statements of where their origins are.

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
  // The keys have no zone.
  using ByOrigin = std::map<OriginId, std::string>;
  static OriginId Key(const OriginId& origin) { return {origin.address, {}, origin.hostname}; }

  // Replaces all of a zone's hints.
  void SetZone(const Zone& zone, ByOrigin regions);

  // A zone's hints, which may be none.
  const ByOrigin& InZone(const Zone& zone) const;

  // The hinted region's name, or "".
  string_view Find(const OriginId& origin) const;

  size_t CountZonesWith(IpAddress address) const;

  // By zone, then by address.
  void ForEach(absl::FunctionRef<void(const OriginId&, const std::string& region)> visit) const;

 private:
  std::map<Zone, std::shared_ptr<const ByOrigin>> zones_;
};

}  // namespace uptier
