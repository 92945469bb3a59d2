// The call by which a contour's own service reads the main service's zones.
// service/replication/zone_mirror.h is the client.

#include <map>
#include <set>

#include "base/web_names.h"
#include "proto/convert/convert.h"
#include "proto/convert/model/message_fields.h"
#include "proto/convert/origins.h"
#include "service/api/failover_api.h"
#include "service/planning/plan_feed.h"
#include "service/planning/publisher.h"

namespace uptier::api {
namespace {

// Adds each zone that has changed since `version` to `response`, or every zone if the changes are
// not known.
void ExportZones(const PlanFeed& plan_feed, uint64_t version, v1::GetZoneDataResponse& response) {
  const PlanFeed::Update update = plan_feed.Since(version);
  const Overrides& overrides = update.plan->overrides();
  response.set_plan_version(update.plan->version());
  response.set_snapshot(version == 0 || !update.changed);
  std::set<Zone> zones = response.snapshot() ? overrides.Zones() : std::set<Zone>();
  if (!response.snapshot()) {
    for (const OriginId& entry : *update.changed) zones.insert(entry.zone);
    zones.erase(Zone());
  }
  for (const Zone& zone : zones) {
    v1::GetZoneDataResponse::Zone& data = *response.add_zones();
    data.set_zone(zone.name());
    data.set_tiered_caching(overrides.SettingsOf(zone).tiered_caching);
    data.set_smart_topology(overrides.SettingsOf(zone).smart_topology);
    data.set_regional_tier(overrides.SettingsOf(zone).regional_tier);
    for (const auto& [origin, name] : overrides.hints.InZone(zone))
      *(IsWildcard(origin.hostname) ? data.add_wildcard_hints() : data.add_hints()) =
          HintToProto(origin, name);
    for (const OriginId& id : overrides.origins.IdsIn(zone)) {
      const NamedOrigin& origin = *overrides.origins.Find(id);
      v1::GetZoneDataResponse::Origin& message =
          *(IsWildcard(id.hostname) ? data.add_wildcard_origins() : data.add_origins());
      *message.mutable_registration() = ToProto(origin.registration);
      WriteStateFields(origin, message);
      if (origin.purges.newest() > 0)
        *message.mutable_purge_log() = PurgeLogToProto(origin, response.snapshot() ? 0 : version);
    }
  }
}

}  // namespace

absl::Status GetZoneData(const WatchParts& parts, const Caller& caller,
                         const v1::GetZoneDataRequest& request, v1::GetZoneDataResponse& response) {
  if (caller.role != Role::kContour && caller.role != Role::kOperator)
    return caller.Refuse("a contour or of an operator");
  response.set_state_id(parts.publisher.state_id());
  if (request.since_version() > parts.publisher.plan()->version())
    RETURN_IF_ERROR(parts.publisher.Sync());
  ExportZones(parts.plan_feed,
              request.state_id() == response.state_id() ? request.since_version() : 0, response);
  return absl::OkStatus();
}

}  // namespace uptier::api
