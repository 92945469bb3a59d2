// Where a feed is fetched from.

#pragma once

#include <string>
#include <vector>

#include "base/status.h"

namespace uptier {

struct FeedSource {
  std::string vendor;             // One of the four clouds, or any other provider.
  std::vector<std::string> urls;  // Mirrors, tried in order.

  // Returns a checked source. With no `urls`, one of the four clouds gets its vendor's own URL.
  static absl::StatusOr<FeedSource> Make(string_view vendor, std::vector<std::string> urls);

  // Returns the sources of AWS, Azure, GCP and Oracle, at their vendors' URLs.
  static std::vector<FeedSource> Defaults();

  // Returns the copy's file name, such as "aws.json" or "linode.csv", from which `--ranges` can
  // tell the vendor.
  std::string FileName() const;

  bool operator==(const FeedSource&) const = default;
};

// Returns the link to the newest weekly file in Azure's download page, or "". The page's layout
// changes, so this looks only for the file's name.
std::string FindAzureLink(string_view page);

}  // namespace uptier
