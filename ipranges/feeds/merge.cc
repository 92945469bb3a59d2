#include "ipranges/feeds/merge.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_set.h"

namespace uptier {
namespace {

struct SourcedClaim {
  const Feed* feed;
  const Claim* claim;
};

// Returns a region that the catalogue lacks. A local zone takes the location of a known one in the
// same city, since AWS names them alike: us-east-1-mia-2 beside us-east-1-mia-1.
Region NewRegion(const std::string& name, bool local_zone, const Catalogue& catalogue) {
  const auto stem = [](string_view zone) { return zone.substr(0, zone.rfind('-')); };
  for (Region sibling : local_zone ? catalogue.regions() : std::span<const Region>()) {
    if (stem(sibling.name) != stem(name)) continue;
    sibling.name = name;
    return sibling;
  }
  return {.name = name};
}

Catalogue WithClaimedRegions(const Catalogue& catalogue, std::span<const SourcedClaim> claims) {
  absl::flat_hash_set<string_view> seen;
  std::vector<Region> added;
  const auto add = [&](const std::string& name, bool local_zone) {
    if (!name.empty() && catalogue.Find(name) == kNoRegion && seen.insert(name).second) {
      added.push_back(NewRegion(name, local_zone, catalogue));
    }
  };
  for (const auto& [feed, claim] : claims) {
    add(claim->region, !claim->parent_region.empty());
    add(claim->parent_region, false);
  }
  return catalogue.With(std::move(added));
}

// Among claims to one prefix, a front door comes first and a local zone before its parent.
auto Precedence(const SourcedClaim& sourced) {
  const Claim& claim = *sourced.claim;
  return std::tuple(!claim.region.empty(), claim.parent_region.empty(), string_view(claim.region),
                    string_view(sourced.feed->vendor));
}

bool Contradicts(const Claim& first, const Claim& other) {
  return !first.region.empty() && other.region != first.region &&
         other.region != first.parent_region;
}

}  // namespace

RangeTable MergeFeeds(const Catalogue& catalogue, std::span<const Feed> feeds, Warnings& warnings) {
  std::vector<SourcedClaim> claims;
  for (const Feed& feed : feeds) {
    for (const Claim& claim : feed.claims) claims.push_back({&feed, &claim});
  }
  // Each feed is in order already, which a merge sort gains from.
  std::ranges::stable_sort(claims, [](const SourcedClaim& a, const SourcedClaim& b) {
    const auto order = a.claim->prefix <=> b.claim->prefix;
    return order != 0 ? order < 0 : Precedence(a) < Precedence(b);
  });
  Catalogue regions = WithClaimedRegions(catalogue, claims);

  std::vector<Range> ranges;
  for (auto group = claims.begin(); group != claims.end();) {
    const Feed& feed = *group->feed;
    const Claim& first = *group->claim;
    const SourcedClaim* conflict = nullptr;
    for (; group != claims.end() && group->claim->prefix == first.prefix; ++group) {
      if (Contradicts(first, *group->claim)) conflict = &*group;
    }
    if (conflict == nullptr) {
      ranges.push_back({.prefix = first.prefix,
                        .vendor = feed.vendor,
                        .region = regions.Find(first.region),
                        .parent_region = regions.Find(first.parent_region)});
      continue;
    }
    warnings.Skipped(
        feed.source, "prefix",
        absl::StrCat(feed.source, ":", first.line, ": ", first.prefix.ToString(), " is claimed by ",
                     first.region, " and by ", conflict->claim->region, " (",
                     conflict->feed->source, ":", conflict->claim->line, ")"));
  }
  return {std::move(regions), std::move(ranges)};
}

}  // namespace uptier
