#include "ipranges/feeds/feed_builder.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "ipranges/catalogue.h"

namespace uptier {
namespace {

// Returns a reserved block that overlaps `prefix`, and so shows that it cannot be an origin's, or
// null. Private, documentation and benchmarking space is allowed: labs and examples use it.
const IpPrefix* FindReservedBlock(const IpPrefix& prefix) {
  static const auto kBlocks = [] {
    std::vector<IpPrefix> blocks;
    for (const string_view text : {"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3",
                                   "::/96", "fe80::/10", "ff00::/8"}) {
      blocks.push_back(IpPrefix::Parse(text).value());
    }
    return blocks;
  }();
  const auto block = std::ranges::find_if(
      kBlocks, [&](const IpPrefix& reserved) { return reserved.Overlaps(prefix); });
  return block == kBlocks.end() ? nullptr : &*block;
}

}  // namespace

FeedBuilder::FeedBuilder(string_view source, string_view vendor, Warnings& warnings)
    : feed_{.source = std::string(source), .vendor = std::string(vendor)}, warnings_(warnings) {}

void FeedBuilder::OfferDate(absl::Time time) {
  const int64_t year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  if (!feed_.published && year >= 2010 && year < 2100) feed_.published = time;
}

void FeedBuilder::AddRegional(size_t line, string_view prefix, string_view region,
                              string_view parent_region) {
  const std::optional<IpPrefix> parsed = ParseOrSkip(line, prefix);
  if (!parsed) return;
  if (last_region_.second.empty() || region != last_region_.first) {
    if (const absl::Status named = CheckRegionName(Trim(region)); !named.ok()) {
      SkipPrefix(line, prefix, absl::StrCat(parsed->ToString(), ": ", named.message()));
      return;
    }
    last_region_ = {std::string(region), RegionName(feed_.vendor, region)};
  }
  feed_.claims.push_back(
      {.prefix = *parsed,
       .region = last_region_.second,
       .parent_region = parent_region.empty() ? "" : RegionName(feed_.vendor, parent_region),
       .line = line});
}

void FeedBuilder::AddFrontDoor(size_t line, string_view prefix) {
  if (const std::optional<IpPrefix> parsed = ParseOrSkip(line, prefix)) {
    feed_.claims.push_back({.prefix = *parsed, .line = line});
  }
}

void FeedBuilder::Skip(size_t line, string_view cause, string_view noun) {
  const std::string message = absl::StrCat(feed_.source, ":", line, ": ", cause);
  if (first_problem_.empty()) first_problem_ = message;
  warnings_.Skipped(feed_.source, noun, message);
}

void FeedBuilder::SkipPrefix(size_t line, string_view text, string_view cause) {
  // Text with no length, such as "" or "n/a", may stand for a different prefix each time.
  const bool identified = absl::StrContains(text, '/') && absl::ascii_isdigit(text.back());
  if (!identified || reported_.emplace(text).second) Skip(line, cause);
}

std::optional<IpPrefix> FeedBuilder::ParseOrSkip(size_t line, string_view text) {
  const absl::StatusOr<IpPrefix> prefix = IpPrefix::Parse(Trim(text));
  if (!prefix.ok()) {
    SkipPrefix(line, text, prefix.status().message());
    return std::nullopt;
  }
  if (const IpPrefix* block = FindReservedBlock(*prefix)) {
    SkipPrefix(line, text,
               absl::StrCat(prefix->ToString(), " overlaps the reserved block ", block->ToString(),
                            ", so it cannot be an origin's"));
    return std::nullopt;
  }
  return *prefix;
}

absl::StatusOr<Feed> FeedBuilder::Finish() && {
  if (feed_.claims.empty()) {
    return BadInput(first_problem_.empty() ? absl::StrCat(feed_.source, ":1") : first_problem_,
                    ": the file has no usable prefix");
  }
  // Pointers are sorted, since a claim is slow to move. Of equal claims, the file's first is kept.
  std::vector<Claim*> order;
  for (Claim& claim : feed_.claims) order.push_back(&claim);
  const auto identity = [](const Claim* claim) { return std::tie(claim->prefix, claim->region); };
  std::ranges::stable_sort(order, {}, identity);
  order.erase(std::ranges::unique(order, {}, identity).begin(), order.end());
  std::vector<Claim> sorted;
  sorted.reserve(order.size());
  for (Claim* claim : order) sorted.push_back(std::move(*claim));
  feed_.claims = std::move(sorted);
  return std::move(feed_);
}

}  // namespace uptier
