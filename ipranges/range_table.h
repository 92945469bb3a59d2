// Finds which cloud region, if any, an address belongs to.

#pragma once

#include <string>
#include <vector>

#include "base/ip.h"
#include "ipranges/catalogue.h"
#include "ipranges/prefix_index.h"

namespace uptier {

// One prefix that a vendor lists.
struct Range {
  IpPrefix prefix;
  std::string vendor;
  RegionId region = kNoRegion;
  RegionId parent_region = kNoRegion;  // The region that an AWS local zone belongs to.

  // Returns true for a vendor's global front end, which answers from many places and so has no
  // region.
  bool front_door() const { return region == kNoRegion; }
};

// All vendors' prefixes, with the catalogue that their region ids refer to. Immutable, so any
// number of threads may share one.
class RangeTable {
 public:
  // `ranges` must be sorted by prefix, and no prefix may repeat.
  RangeTable(Catalogue catalogue, std::vector<Range> ranges);

  const Catalogue& catalogue() const { return catalogue_; }
  std::span<const Range> ranges() const { return ranges_; }

  // Returns the range with the longest prefix that holds `address`, or null.
  const Range* Find(IpAddress address) const;

 private:
  Catalogue catalogue_;
  std::vector<Range> ranges_;
  PrefixIndex index_;
};

}  // namespace uptier
