// A configuration with all that it names, read and checked.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/net/resolver.h"
#include "ipranges/feeds/feed.h"
#include "service/config/config.h"
#include "service/config/secrets.h"

namespace uptier {

// Immutable once loaded. If it loads, the service can run on it: that is all `uptier check` does,
// and why a bad reload changes nothing.
struct Setup {
  Config config;
  TlsMaterial tls;
  std::string admin_token_hash;
  std::shared_ptr<const Inventory> pops;  // For a contour's own service, that contour's alone.

  Catalogue catalogue;
  std::vector<Feed> range_files;
  Aggregate recorded_probes;  // As of their own newest sample. They never expire.
  Hints file_hints;
  Weights weights;
  std::vector<Registration> file_origins;
  Deployment deployment;  // With the nodes of the nodes file only.
  Resolver resolve;
  std::vector<TsigKey> dns_keys;  // In step with the configuration's records.
  std::string follow_token;

  static absl::StatusOr<std::shared_ptr<const Setup>> Load(Config config, absl::Time now,
                                                           Warnings& warnings);
};

struct MergedRanges {
  struct Copy {
    int64_t version = 0;
    size_t prefixes = 0;
  };

  std::shared_ptr<const RangeTable> table;
  std::map<std::string, Copy> copies;  // Of the feeds that have one, by vendor.
};

// The range files with the feeds' last good copies, each of which stands in for its vendor's files.
MergedRanges MergeRanges(const Setup& setup, Warnings& warnings);

}  // namespace uptier
