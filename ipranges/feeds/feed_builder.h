// Builds a Feed from the entries that a vendor's parser finds.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/warnings.h"
#include "ipranges/feeds/feed.h"

namespace uptier {

// A Feed under construction. The builder checks each prefix, and skips with a warning those that
// are malformed or cannot be an origin's.
class FeedBuilder {
 public:
  FeedBuilder(string_view source, string_view vendor, Warnings& warnings);

  const std::string& source() const { return feed_.source; }
  void SetVersion(int64_t version) { feed_.version = version; }

  // Sets the file's date, unless it has one already. A time that no range file can have, as when a
  // mirror counts its versions from 1, is ignored.
  void OfferDate(absl::Time time);

  // Adds a prefix in a region. Regions are spelled as the file spells them, with no vendor.
  void AddRegional(size_t line, string_view prefix, string_view region,
                   string_view parent_region = {});
  void AddFrontDoor(size_t line, string_view prefix);

  // Warns that one `noun` was left out, and counts it.
  void Skip(size_t line, string_view cause, string_view noun = "prefix");

  // Returns the feed, or an error if it has no usable prefix.
  absl::StatusOr<Feed> Finish() &&;

 private:
  std::optional<IpPrefix> ParseOrSkip(size_t line, string_view text);
  void SkipPrefix(size_t line, string_view text, string_view cause);

  Feed feed_;
  Warnings& warnings_;
  // The prefixes that have been skipped. Files repeat a prefix once for each service.
  absl::flat_hash_set<std::string> reported_;
  // The last region as the file spelt it, and its name. A region mostly has many prefixes in a row.
  std::pair<std::string, std::string> last_region_;
  std::string first_problem_;
};

}  // namespace uptier
