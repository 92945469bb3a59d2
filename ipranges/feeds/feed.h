// Reads a *range file*, a vendor's list of the IP prefixes in each region, into a form that is the
// same for every vendor. A *front door* is a prefix that the file lists as global.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/format/text_stream.h"
#include "base/ip.h"
#include "base/warnings.h"

namespace uptier {

inline constexpr size_t kMaxFeedBytes = size_t{64} << 20;

// A file's statement that a prefix is in a region.
struct Claim {
  IpPrefix prefix;
  std::string region;         // Canonical, or "" for a front door.
  std::string parent_region;  // Set only for an AWS local zone.
  size_t line = 0;
};

// The contents of one range file.
struct Feed {
  std::string source;
  std::string vendor;
  // The vendor's version field as a number that grows with time, or 0 if the file has none.
  int64_t version = 0;
  std::vector<Claim> claims;  // Sorted by prefix, and never empty.
};

// Reads the JSON of AWS, GCP, Azure or Oracle, telling them apart by content, or an RFC 8805
// geofeed. Anything else, such as a saved error page, is refused with a message that says what it
// is.
//
// `vendor` may be empty. If it is given, it names a geofeed, and JSON must be that vendor's. A
// geofeed with no vendor is named after its file.
absl::StatusOr<Feed> ReadFeed(TextStream stream, string_view vendor, Warnings& warnings);

absl::Status CheckVendorName(string_view vendor);
absl::Status CheckRegionName(string_view region);

}  // namespace uptier
