#include "service/traffic/recent_demand.h"

#include "engine/plan/plan.h"
#include "service/traffic/counts.h"
#include "service/traffic/resolution.h"
#include "store/traffic.h"

namespace uptier {
namespace {

// Visits each PoP's cell in the hostnames' roll-ups, from the bucket that has `since`.
absl::Status VisitCells(
    Database& db, const Inventory& pops, absl::Time since, const TrafficResolution& resolution,
    absl::FunctionRef<void(const OriginId&, PopId, const stored::TrafficCell&)> visit) {
  stored::TrafficRollUp roll_up;
  return VisitHostnameRollUps(
      db, resolution.BucketAt(since), [&](const TrafficScope& scope, const std::string& data) {
        if (!roll_up.ParseFromString(data)) return;
        const OriginId origin = {.zone = Zone::Parse(scope.zone).value_or(Zone()),
                                 .hostname = scope.hostname};
        for (const stored::TrafficCell& cell : roll_up.cells()) {
          if (const PopId pop = pops.Find(cell.pop()); pop != kNoPop) visit(origin, pop, cell);
        }
      });
}

}  // namespace

absl::StatusOr<MissesByOrigin> ReadRecentMisses(Database& db, const Inventory& pops,
                                                absl::Time now) {
  const TrafficResolution& days = kTrafficResolutions[2];
  MissesByOrigin misses;
  RETURN_IF_ERROR(
      VisitCells(db, pops, now - days.step, days,
                 [&](const OriginId& origin, PopId edge, const stored::TrafficCell& cell) {
                   misses[origin][edge] += CountOf(cell, TrafficCounter::kEdgeMisses);
                 }));
  return misses;
}

absl::StatusOr<Demand> ReadDemand(Database& db, const Plan& plan, absl::Time now) {
  const Overrides& overrides = plan.overrides();
  const bool has_hubs = overrides.AnyZoneUsesHubs();
  const bool has_capacity = plan.pops().AnyHasCapacity();
  Demand demand;
  if (!has_hubs && !has_capacity) return demand;
  ASSIGN_OR_RETURN(const MissesByOrigin misses, ReadRecentMisses(db, plan.pops(), now));
  for (const auto& [origin, by_edge] : misses) {
    if (overrides.origins.Find(origin) == nullptr) continue;
    for (const auto& [edge, count] : by_edge) {
      if (has_capacity) demand.by_origin[Hints::Key(origin)] += static_cast<double>(count);
      if (overrides.SettingsOf(origin.zone).regional_tier)
        demand.by_edge[edge] += static_cast<double>(count);
    }
  }
  if (!has_hubs) return demand;
  const TrafficResolution& hours = kTrafficResolutions[1];
  const auto add = [&](const OriginId& origin, PopId hub, const stored::TrafficCell& cell) {
    const uint64_t requests = CountOf(cell, TrafficCounter::kHubRequests);
    if (requests == 0 || overrides.origins.Find(origin) == nullptr) return;
    HubHits& counted = demand.at_hubs[Hints::Key(origin)][hub];
    counted.requests += requests;
    counted.hits += CountOf(cell, TrafficCounter::kHubHits);
  };
  RETURN_IF_ERROR(VisitCells(db, plan.pops(), now - 2 * hours.step, hours, add));
  return demand;
}

}  // namespace uptier
