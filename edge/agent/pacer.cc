#include "edge/agent/pacer.h"

#include <algorithm>
#include <tuple>

#include "base/stable_hash.h"

namespace uptier::edge {
namespace {

// A zone starts afresh once it has been quiet for this many times its wait.
constexpr int kWaitsToForget = 4;

bool SameButForRoute(const SiteView& before, SiteView after) {
  after.hops = before.hops;
  after.upper_tier = before.upper_tier;
  return before == after;
}

}  // namespace

Change Change::Between(const View& before, const View& after) {
  Change change = {.fleet = std::tie(before.peers, before.self, before.overrides_fingerprint) !=
                            std::tie(after.peers, after.self, after.overrides_fingerprint)};
  std::map<string_view, const SiteView*> gone;
  for (const SiteView& site : before.sites) gone[site.hostname] = &site;
  for (const SiteView& site : after.sites) {
    const auto old = gone.extract(site.hostname);
    if (old && *old.mapped() == site) continue;
    change.zones[site.zone] |= !old || !SameButForRoute(*old.mapped(), site);
    change.upper_tier |= site.upper_tier;
  }
  for (const auto& [hostname, site] : gone) change.zones[site->zone] = true;
  return change;
}

ReloadPacer::ReloadPacer(absl::Duration least_interval, absl::Duration stagger, string_view node)
    : least_interval_(least_interval),
      half_stagger_(stagger / 2),
      delay_(half_stagger_ * (static_cast<double>(StableHash(node) % 1000) / 1000)) {}

absl::Time ReloadPacer::Due(const Change& change, absl::Time since) const {
  absl::Time earliest = change.fleet ? since : absl::InfiniteFuture();
  for (const auto& [zone, content] : change.zones) {
    absl::Time allowed = since;
    if (const auto history = zones_.find(zone); history != zones_.end()) {
      const int intervals = std::min(history->second.intervals,
                                     content ? kMostIntervalsForContent : kMostIntervalsForRoute);
      allowed = history->second.last + intervals * least_interval_;
    }
    earliest = std::min(earliest, allowed);
  }
  // Upper tiers go in the first half, so that they know a site before its edges ask.
  return std::max(std::max(earliest, since) + delay_ +
                      (change.upper_tier ? absl::ZeroDuration() : half_stagger_),
                  last_reload_ + least_interval_);
}

void ReloadPacer::Reloaded(const Change& change, absl::Time now) {
  last_reload_ = now;
  std::erase_if(zones_, [&](const auto& entry) {
    return now - entry.second.last >
           kWaitsToForget * entry.second.intervals * least_interval_ + 2 * half_stagger_;
  });
  // A change to the fleet does not count against the zones whose routes it moved.
  if (change.fleet) return;
  for (const auto& [zone, content] : change.zones) {
    const auto [history, is_new] = zones_.try_emplace(zone);
    history->second = {
        now, is_new ? 1 : std::min(2 * history->second.intervals, kMostIntervalsForRoute)};
  }
}

}  // namespace uptier::edge
