// A setup is a configuration together with the contents of every file that it names, read and
// checked.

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

// Everything that the service takes from the operator's files. Immutable once loaded.
//
// If a Setup loads, the service can run on it. `uptier check` relies on that, and it is why a bad
// reload changes nothing.
struct Setup {
  Config config;
  TlsMaterial tls;
  std::string admin_token_hash;
  std::shared_ptr<const Inventory> pops;  // In a contour's own service, only its PoPs.

  Catalogue catalogue;
  std::vector<Feed> range_files;

  // The probes file, summarized as of its newest sample. These probes never expire.
  Aggregate recorded_probes;

  Hints file_hints;
  Weights weights;
  std::vector<Registration> file_origins;
  Deployment deployment;  // Has only the nodes from the nodes file.
  Resolver resolve;
  std::vector<TsigKey> dns_keys;  // One for each of `config.failover.dns`.
  std::string follow_token;

  static absl::StatusOr<std::shared_ptr<const Setup>> Load(Config config, absl::Time now,
                                                           Warnings& warnings);
};

// The range table in use, with the downloaded copies of feeds that went into it.
struct MergedRanges {
  struct Copy {
    int64_t version = 0;
    size_t prefixes = 0;
  };

  std::shared_ptr<const RangeTable> table;
  std::map<std::string, Copy> copies;  // By vendor, for the feeds that have a copy.
};

// Returns the range files merged with the feeds' last good copies. A feed's copy replaces its
// vendor's range files.
MergedRanges MergeRanges(const Setup& setup, Warnings& warnings);

}  // namespace uptier
