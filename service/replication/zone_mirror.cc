#include "service/replication/zone_mirror.h"

#include <google/protobuf/util/json_util.h>

#include <map>
#include <set>

#include "absl/strings/strip.h"
#include "base/net/http_get.h"
#include "base/os/log.h"
#include "base/text.h"
#include "proto/convert/model/message_fields.h"
#include "proto/convert/origins.h"
#include "service/origins/origin_editor.h"
#include "store/origins.h"
#include "store/zones.h"
#include "uptier/v1/failover.pb.h"

namespace uptier {
namespace {

using ZoneData = v1::GetZoneDataResponse::Zone;

constexpr size_t kMostZoneDataBytes = size_t{1} << 30;
constexpr char kMirrorActor[] = "main service";
constexpr string_view kFollowedStateKey = "followed_state";

ZoneData EmptyZone(const Zone& zone) {
  ZoneData data;
  data.set_zone(zone.name());
  data.set_tiered_caching(true);
  data.set_smart_topology(true);
  return data;
}

// What must be written for this service's origins to be the main service's.
struct OriginChanges {
  std::vector<OriginId> gone;
  std::vector<NamedOrigin> changed;
};

bool IsMirrored(const NamedOrigin& theirs, const NamedOrigin* ours) {
  if (ours == nullptr || ours->registration != theirs.registration ||
      ours->on_standby != theirs.on_standby || !ours->resolve_error.empty())
    return false;
  return theirs.purges.newest() <= ours->mirrored_serial &&
         std::ranges::all_of(theirs.resolved,
                             [&](const auto& name) { return ours->resolved.contains(name.first); });
}

absl::Status CompareOrigins(const Zone& zone, const ZoneData& data, const Plan& plan,
                            OriginChanges& changes) {
  const Registry& ours = plan.overrides().origins;
  std::set<std::string> kept;
  for (const v1::GetZoneDataResponse::Origin& message : data.origins()) {
    ASSIGN_OR_RETURN(Registration registration, FromProto(message.registration()));
    // This service's range files may lack the region, which is no reason to drop the origin.
    const std::string bucket_region = std::exchange(registration.bucket_region, "");
    NamedOrigin theirs;
    ASSIGN_OR_RETURN(theirs.registration, Normalize(std::move(registration), plan.catalogue()));
    theirs.registration.bucket_region = bucket_region;
    RETURN_IF_ERROR(ReadStateFields(message, theirs));
    theirs.purge_log = message.has_purge_log() ? FromProto(message.purge_log())
                                               : PurgeLog::Covering(theirs.purges);
    kept.insert(theirs.registration.hostname);
    if (!IsMirrored(theirs, ours.Find(theirs.id()))) changes.changed.push_back(std::move(theirs));
  }
  for (const OriginId& id : ours.IdsIn(zone)) {
    if (!kept.contains(id.hostname)) changes.gone.push_back(id);
  }
  return absl::OkStatus();
}

absl::Status MirrorHints(const Zone& zone, const ZoneData& data, Database& db, absl::Time now,
                         std::vector<OriginId>& edited) {
  std::map<OriginId, std::pair<std::string, std::string>> regions;  // Ours, and theirs.
  ASSIGN_OR_RETURN(const std::vector<StoredHint> ours, ListHints(db, zone));
  for (const StoredHint& hint : ours) regions[hint.origin].first = hint.region;
  for (const v1::Hint& hint : data.hints()) {
    ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(hint.origin_ip(), zone.name()));
    regions[origin].second = absl::StrCat(hint.vendor(), ":", hint.region());
  }
  for (const auto& [origin, both] : regions) {
    if (both.first == both.second) continue;
    RETURN_IF_ERROR(ChangeHint(db, {origin, both.second, now}, both.first, kMirrorActor));
    edited.push_back(origin);
  }
  return absl::OkStatus();
}

absl::Status MirrorSettings(const Zone& zone, const ZoneData& data, const Plan& plan, Database& db,
                            absl::Time now, std::vector<OriginId>& edited) {
  if (plan.overrides().SettingsOf(zone) ==
      ZoneSettings{data.tiered_caching(), data.smart_topology(), data.regional_tier()})
    return absl::OkStatus();
  edited.push_back({AnyAddress(), zone});
  RETURN_IF_ERROR(SetZoneSetting(db, zone, kTieredCaching, {data.tiered_caching(), now}));
  RETURN_IF_ERROR(SetZoneSetting(db, zone, kRegionalTier, {data.regional_tier(), now}));
  return SetZoneSetting(db, zone, kSmartTopology, {data.smart_topology(), now});
}

}  // namespace

void ZoneMirror::Refresh(const Setup& setup, bool afresh, const absl::Notification& stop) {
  if (afresh) version_ = 0;
  const absl::Status status = Pull(setup, stop);
  if (absl::IsCancelled(status)) return;
  const Link before = link();
  link_.Set(std::make_shared<const Link>(
      Link{status.ok() ? clock_.Now() : before.answered, std::string(status.message())}));
  if (!status.ok() && before.error.empty())
    Log(Level::kWarning, "contour.not_following", {{"error", status.message()}});
  if (status.ok() && (afresh || !before.error.empty()))
    Log(Level::kInfo, "contour.following", {{"version", version_}});
}

absl::Status ZoneMirror::Pull(const Setup& setup, const absl::Notification& stop) {
  const ContourConfig& config = setup.config.contour;
  const GetReply reply = HttpGet(
      {.url = absl::StrCat(absl::StripSuffix(config.follow, "/"),
                           "/v1/zone-data?since_version=", version_, "&state_id=", state_id_),
       .headers = {"Authorization: Bearer " + setup.follow_token},
       .ca_file = config.ca_file,
       .max_bytes = kMostZoneDataBytes,
       .stop = &stop});
  RETURN_IF_ERROR(reply.transfer);
  if (reply.status != 200)
    return absl::UnavailableError(absl::StrCat(
        "it answered with status ", reply.status,
        reply.status == 401 || reply.status == 403 ? ": check contour.token_file" : ""));
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  v1::GetZoneDataResponse data;
  if (!google::protobuf::util::JsonStringToMessage(reply.body, &data, options).ok() ||
      data.state_id().empty())
    return absl::UnavailableError("its answer is not uptier's");
  if (data.snapshot() || !data.zones().empty()) RETURN_IF_ERROR(Adopt(data));
  version_ = data.plan_version();
  state_id_ = data.state_id();
  return absl::OkStatus();
}

absl::Status ZoneMirror::Adopt(const v1::GetZoneDataResponse& data) {
  std::map<Zone, ZoneData> zones;
  if (data.snapshot()) {
    for (const Zone& zone : publisher_.plan()->overrides().Zones()) zones[zone] = EmptyZone(zone);
  }
  size_t origins = 0;
  for (const ZoneData& zone : data.zones()) {
    ASSIGN_OR_RETURN(const Zone id, Zone::Parse(zone.zone()));
    ZoneData& whole = zones[id] = zone;
    whole.mutable_hints()->MergeFrom(zone.wildcard_hints());
    whole.mutable_origins()->MergeFrom(zone.wildcard_origins());
    origins += whole.origins_size();
  }
  RETURN_IF_ERROR(store_.Write([&](Database& db) -> absl::Status {
    RETURN_IF_ERROR(store_.CheckFence(db));
    // A main service that was started on an empty folder by mistake must not remove every site.
    ASSIGN_OR_RETURN(const std::string followed, GetMeta(db, kFollowedStateKey));
    if (const size_t ours = publisher_.plan()->overrides().origins.size();
        followed != data.state_id() && 2 * origins < ours) {
      return absl::FailedPreconditionError(absl::StrCat("it has a new state with ", origins, " of ",
                                                        Count(ours, "named origin"),
                                                        ": restore its backup"));
    }
    return SetMeta(db, kFollowedStateKey, data.state_id());
  }));
  // The origins are compared outside any turn, since a zone's may be large and few of them differ.
  OriginChanges changes;
  const std::shared_ptr<const Plan> before = publisher_.plan();
  for (const auto& [zone, theirs] : zones)
    RETURN_IF_ERROR(CompareOrigins(zone, theirs, *before, changes));
  const OriginEdit about = {kUpkeepTurn, "the main service's zones", kMirrorActor, clock_.Now(),
                            Author::kLeader};
  RETURN_IF_ERROR(EditEachOrigin(publisher_, about, changes.gone.size() + changes.changed.size(),
                                 [&](OriginEditor& editor, size_t index) {
                                   return index < changes.gone.size()
                                              ? editor.Unregister(changes.gone[index])
                                              : editor.Mirror(
                                                    changes.changed[index - changes.gone.size()]);
                                 }));
  for (auto first = zones.begin(), end = first; first != zones.end(); first = end) {
    const auto edit = [&](Database& db, const Plan& plan) -> absl::StatusOr<std::vector<OriginId>> {
      RETURN_IF_ERROR(store_.CheckFence(db));
      std::vector<OriginId> edited;
      size_t items = 0;
      for (end = first; end != zones.end() && !publisher_.ShouldYield(items); ++end) {
        const auto& [zone, theirs] = *end;
        RETURN_IF_ERROR(MirrorHints(zone, theirs, db, clock_.Now(), edited));
        RETURN_IF_ERROR(MirrorSettings(zone, theirs, plan, db, clock_.Now(), edited));
        items += 1 + theirs.hints_size();
      }
      return edited;
    };
    RETURN_IF_ERROR(publisher_.Edit(about.turn, about.cause, edit));
  }
  return absl::OkStatus();
}

}  // namespace uptier
