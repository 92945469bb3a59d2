// A setup is a configuration together with the contents of every file that it names, read and
// checked.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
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
  std::map<std::string, absl::Time> range_files_modified;  // By path.

  // The probes file, summarized as of its newest sample. These probes never expire.
  Aggregate recorded_probes;
  std::optional<absl::Time> recorded_until;  // That sample's time, unless no sample has one.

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

// A range file that is in use: one of the operator's, or the downloaded copy of a feed.
struct RangeSource {
  static constexpr absl::Duration kOldAge = absl::Hours(24 * 90);

  std::string vendor;
  std::string path;
  bool fetched = false;
  int64_t version = 0;
  size_t prefixes = 0;
  std::optional<absl::Time> published;

  // Returns a warning if the file's own date is more than kOldAge ago, and otherwise "".
  std::string AgeWarning(absl::Time now) const;
};

// The range table in use, with the files that went into it.
struct MergedRanges {
  std::shared_ptr<const RangeTable> table;
  std::vector<RangeSource> sources;

  // Returns the downloaded copy of the vendor's feed, or null if there is none.
  const RangeSource* CopyOf(string_view vendor) const;
};

// Returns the range files merged with the feeds' last good copies. A feed's copy replaces its
// vendor's range files.
MergedRanges MergeRanges(const Setup& setup, Warnings& warnings);

}  // namespace uptier
