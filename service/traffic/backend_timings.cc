#include "service/traffic/backend_timings.h"

#include <algorithm>

#include "engine/plan/miss_timing.h"

namespace uptier {
namespace {

// Timings belong to a zone and an address, and those of a probe_path are the better ones.
bool IsProbedByPath(const OriginId& target, const Registry& origins) {
  return std::ranges::any_of(origins.IdsAt(target.address, target.zone), [&](const OriginId& id) {
    return !origins.Find(id)->registration.probe_path.empty();
  });
}

}  // namespace

void BackendTimings::Follow(const Plan& plan) {
  if (std::exchange(pops_, plan.measurements().shared_pops()) != pops_) fetches_.clear();
}

void BackendTimings::Add(const stored::TrafficBatch& batch, const Plan& plan, absl::Time now) {
  Follow(plan);
  const PopId pop = plan.pops().Find(batch.pop());
  const absl::Time time = absl::FromUnixMicros(batch.time());
  if (pop == kNoPop || time < now - MissTimings::kLongestHeld) return;
  for (const stored::TrafficBatch::Timing& timing : batch.timings()) {
    const NamedOrigin* origin = plan.overrides().origins.Find({.hostname = timing.hostname()});
    const std::optional<IpAddress> address = IpAddress::TryParse(timing.ip());
    if (origin == nullptr || !address ||
        std::ranges::count(origin->Servers(), *address, &Server::address) == 0 ||
        MissTimingOf(pop, *origin, plan.DecideAt(pop, origin->id()), plan) == MissTiming::kNone)
      continue;
    const std::pair key(plan.pops().ContourOf(pop), OriginId{*address, origin->registration.zone});
    if (fetches_.size() < kMostAddresses || fetches_.contains(key))
      fetches_[key].Add(pop, timing.url(), timing.first_byte_ms(), time);
  }
}

SampleBatch BackendTimings::Take(const Plan& plan, absl::Time now) {
  Follow(plan);
  const auto seconds = static_cast<uint32_t>(absl::ToUnixSeconds(now));
  SampleBatch samples;
  for (auto& [key, fetches] : fetches_) {
    const auto& [contour, target] = key;
    // Without the primary's time beside them, the others' would be compared with an older one.
    const Decision decision = plan.In(contour).Decide(target);
    const PopId needed = decision.basis == Basis::kBackendProbe ? decision.tiers.primary : kNoPop;
    std::vector<SampleSeries::Entry> entries;
    for (const auto& [pop, ms] :
         fetches.Take(plan.measurements().policy().least_timed_pops, needed, now))
      entries.push_back({seconds, ms, pop});
    if (entries.empty() || IsProbedByPath(target, plan.overrides().origins)) continue;
    samples.Add(target.address, {.zones = {{{target.zone, /*timed=*/true}, seconds}},
                                 .timings = {{target.zone, std::move(entries)}}});
  }
  std::erase_if(fetches_, [](const auto& entry) { return entry.second.empty(); });
  return samples;
}

}  // namespace uptier
