// The catalogue: the regions that uptier knows, and where they are. A region's *canonical name* is
// "vendor:region" in lower case, such as "aws:ap-southeast-1".

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/geo.h"
#include "base/status.h"

namespace uptier {

// A region's index in its Catalogue. Ids follow the order of names.
using RegionId = uint32_t;
inline constexpr RegionId kNoRegion = std::numeric_limits<RegionId>::max();

// A cloud region, an AWS local zone, or a place in a geofeed.
struct Region {
  std::string name;  // The canonical name.
  std::optional<Location> location;
  std::string city;
  std::string country;

  string_view vendor() const;
  string_view name_without_vendor() const;
};

// Returns a vendor's canonical name: lower case, with "oracle" as "oci".
std::string VendorName(string_view vendor);

// Returns a region's canonical name. Azure's regions get their Azure Resource Manager names.
std::string RegionName(string_view vendor, string_view region);

// A set of regions, sorted by name. Immutable, so any number of threads may share one.
class Catalogue {
 public:
  static Catalogue BuiltIn();

  // Returns a copy with `regions` added. Each replaces any region of the same name.
  Catalogue With(std::vector<Region> regions) const;

  RegionId size() const { return regions_.size(); }
  const Region& operator[](RegionId id) const { return regions_[id]; }
  std::span<const Region> regions() const { return regions_; }

  // Returns the region's canonical name, or "" for kNoRegion.
  string_view NameOf(RegionId id) const {
    return id == kNoRegion ? string_view() : regions_[id].name;
  }

  // Returns the region with the canonical name `name`, or kNoRegion if there is none.
  RegionId Find(string_view name) const;

  // Returns the region, in any spelling. An error suggests the closest known vendor or region.
  absl::StatusOr<RegionId> Require(string_view vendor, string_view region) const;
  // Returns the region that is written as "vendor:region", in any spelling.
  absl::StatusOr<RegionId> Require(string_view name) const;

 private:
  std::vector<Region> regions_;
  absl::flat_hash_map<std::string, RegionId> ids_;
};

}  // namespace uptier
