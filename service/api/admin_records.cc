#include <algorithm>
#include <string>
#include <vector>

#include "proto/convert/convert.h"
#include "service/api/admin_api.h"
#include "service/api/failover_api.h"
#include "service/api/move_reason.h"
#include "store/events.h"
#include "store/store.h"

namespace uptier::api {
namespace {

constexpr uint32_t kMostEntries = 10'000;

absl::StatusOr<HistoryFilter> ParseFilter(const Caller& caller, const auto& request,
                                          string_view zone = "", string_view ip = "") {
  // A zone may ask about one origin. Its address may be shared, and so may its moves.
  const bool own_origin = caller.role == Role::kZone && !ip.empty();
  RETURN_IF_ERROR(own_origin ? caller.RequireZone(zone).status() : caller.RequireOperator());
  RETURN_IF_ERROR(Zone::ParseOptional(zone).status());
  HistoryFilter filter = {.zone = std::string(zone)};
  if (!ip.empty()) {
    ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(ip, ""));
    filter.ip = origin.name();
    filter.shared_too = true;
  }
  if (request.limit() != 0) filter.limit = std::min(request.limit(), kMostEntries);
  if (request.before() != 0) {
    filter.before = static_cast<int64_t>(std::min<uint64_t>(request.before(), INT64_MAX));
  }
  return filter;
}

}  // namespace

absl::Status ListVersions(const HistoryParts& parts, const Caller& caller,
                          const v1::ListVersionsRequest& request,
                          v1::ListVersionsResponse& response) {
  ASSIGN_OR_RETURN(const HistoryFilter filter, ParseFilter(caller, request));
  ASSIGN_OR_RETURN(const auto versions,
                   parts.store.Read([&](Database& db) { return ListVersions(db, filter); }));
  for (const VersionEntry& version : versions) {
    auto& entry = *response.add_versions();
    entry.set_version(version.version);
    *entry.mutable_time() = ToProto(version.time);
    entry.set_cause(version.cause);
  }
  return absl::OkStatus();
}

absl::Status ListMoves(const HistoryParts& parts, const Caller& caller,
                       const v1::ListMovesRequest& request, v1::ListMovesResponse& response) {
  ASSIGN_OR_RETURN(const HistoryFilter filter,
                   ParseFilter(caller, request, request.zone(), request.ip()));
  ASSIGN_OR_RETURN(const auto moves,
                   parts.store.Read([&](Database& db) { return ListMoves(db, filter); }));
  for (const MoveEntry& move : moves) {
    auto& entry = *response.add_moves();
    entry.set_id(move.id);
    *entry.mutable_time() = ToProto(move.time);
    entry.set_plan_version(move.version);
    entry.set_zone(move.zone);
    entry.set_ip(move.ip);
    entry.set_region(move.region);
    entry.set_from(move.from);
    entry.set_to(move.to);
    entry.set_reason(caller.role == Role::kZone ? ForCustomer(move.reason) : move.reason);
  }
  return absl::OkStatus();
}

absl::Status ListAudit(const HistoryParts& parts, const Caller& caller,
                       const v1::ListAuditRequest& request, v1::ListAuditResponse& response) {
  ASSIGN_OR_RETURN(const HistoryFilter filter, ParseFilter(caller, request, request.zone()));
  ASSIGN_OR_RETURN(const auto log,
                   parts.store.Read([&](Database& db) { return ListAudit(db, filter); }));
  for (const AuditEntry& logged : log) {
    auto& entry = *response.add_entries();
    entry.set_id(logged.id);
    *entry.mutable_time() = ToProto(logged.time);
    entry.set_actor(logged.actor);
    entry.set_action(logged.action);
    entry.set_zone(logged.zone);
    entry.set_detail(logged.detail);
  }
  return absl::OkStatus();
}

absl::Status ListEvents(const HistoryParts& parts, const Caller& caller,
                        const v1::ListEventsRequest& request, v1::ListEventsResponse& response) {
  ASSIGN_OR_RETURN(const HistoryFilter filter, ParseFilter(caller, request));
  ASSIGN_OR_RETURN(const auto events, parts.store.Read([&](Database& db) {
    return ListEvents(db, filter, request.all());
  }));
  for (const Event& event : events) {
    auto& entry = *response.add_events();
    entry.set_id(event.id);
    *entry.mutable_time() = ToProto(event.time);
    entry.set_kind(event.kind);
    entry.set_subject(event.subject);
    entry.set_enforced(event.enforced);
    entry.set_action(event.action);
    entry.set_evidence(event.evidence);
  }
  ASSIGN_OR_RETURN(const auto totals, parts.store.Read(CountEvents));
  for (const EventTotal& total : totals) {
    auto& entry = *response.add_totals();
    entry.set_kind(total.kind);
    entry.set_detected(total.detected);
    entry.set_enforced(total.enforced);
  }
  return absl::OkStatus();
}

}  // namespace uptier::api
