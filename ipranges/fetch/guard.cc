#include "ipranges/fetch/guard.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_format.h"

namespace uptier {
namespace {

// Returns how many IPv4 addresses the feed covers. Nested prefixes count once.
double Ipv4Addresses(const Feed& feed) {
  double addresses = 0;
  std::optional<IpPrefix> outer;
  for (const Claim& claim : feed.claims) {
    if (!claim.prefix.first().is_v4() || (outer && outer->Contains(claim.prefix.first()))) continue;
    outer = claim.prefix;
    addresses += static_cast<double>(uint64_t{1} << (32 - claim.prefix.length()));
  }
  return addresses;
}

bool HasRegions(const Feed& feed) {
  return std::ranges::any_of(feed.claims, [](const Claim& claim) { return !claim.region.empty(); });
}

absl::Status CheckOne(double before, double after, double max_loss, string_view what) {
  if (after >= before * (1 - max_loss)) return absl::OkStatus();
  return BadInput(
      absl::StrFormat("it has lost %.0f%% of its %s (%.0f, from %.0f), and the limit is %.0f%%",
                      100 * (1 - after / before), what, after, before, 100 * max_loss));
}

}  // namespace

absl::Status CheckLoss(const Feed& current, const Feed& candidate) {
  if (HasRegions(current) && !HasRegions(candidate)) {
    return BadInput("it has lost all its regions, and lists only front doors");
  }
  RETURN_IF_ERROR(CheckOne(static_cast<double>(current.claims.size()),
                           static_cast<double>(candidate.claims.size()), kMaxPrefixLoss,
                           "prefixes"));
  return CheckOne(Ipv4Addresses(current), Ipv4Addresses(candidate), kMaxCoverageLoss,
                  "IPv4 addresses");
}

bool IsOlder(const Feed& current, const Feed& candidate) {
  return candidate.version != 0 && candidate.version < current.version;
}

}  // namespace uptier
