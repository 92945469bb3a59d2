// Reads a *range file*, a vendor's list of the IP prefixes in each region, into a form that is the
// same for every vendor. A *front door* is a prefix that the file lists as global.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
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
  std::optional<absl::Time> published;  // The date that the vendor gave the file, if any.
  std::vector<Claim> claims;            // Sorted by prefix, and never empty.
};

// Reads the JSON of AWS, GCP, Azure, Oracle, Cloudflare or Fastly, an RFC 8805 geofeed, or a plain
// list of prefixes, telling them apart by content. Anything else, such as a saved error page, is
// refused with a message that says what it is.
//
// `vendor` may be empty. If it is given, a cloud's JSON must be that vendor's, and any other file
// takes the name. A geofeed or a plain list with no vendor is named after its file.
absl::StatusOr<Feed> ReadFeed(TextStream stream, string_view vendor, Warnings& warnings);

// Returns the date in a path or URL such as ".../ServiceTags_Public_20260105.json". Azure dates its
// file only by its name.
std::optional<absl::Time> DateInAzureName(string_view name);

absl::Status CheckVendorName(string_view vendor);
absl::Status CheckRegionName(string_view region);

}  // namespace uptier
