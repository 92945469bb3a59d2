#include "service/api/traffic_api.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "base/os/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/web_names.h"
#include "proto/convert/convert.h"
#include "service/api/agent_calls.h"
#include "service/api/move_reason.h"
#include "service/planning/plan_feed.h"
#include "service/traffic/counts.h"
#include "service/traffic/journal.h"
#include "service/traffic/summary.h"
#include "store/history.h"
#include "store/store.h"

namespace uptier::api {
namespace {

constexpr size_t kLongestSeries = 128;
constexpr absl::Duration kDefaultTrafficPeriod = absl::Hours(24);
constexpr int64_t kMostPlanChanges = 200;

absl::StatusOr<absl::Time> ParseSince(const std::string& text, absl::Time now) {
  if (text.empty()) return now - kDefaultTrafficPeriod;
  if (const absl::StatusOr<absl::Duration> length = ParseDuration(text); length.ok())
    return now - *length;
  const absl::StatusOr<absl::Time> time = ParseTimestamp(text);
  if (!time.ok()) {
    return BadInput("since: ", Quote(text),
                    " is neither a length of time, such as 90m or 7d, nor a time, such as "
                    "2026-01-31T12:00:00Z");
  }
  // A client whose clock is a little ahead may ask for the traffic from now on.
  if (*time > now + absl::Minutes(1)) return BadInput("since: ", Quote(text), " is in the future");
  return std::min(*time, now);
}

absl::StatusOr<TrafficQuery> ParseTrafficQuery(const Caller& caller,
                                               const v1::GetTrafficRequest& request,
                                               const Plan& plan, absl::Time now) {
  ASSIGN_OR_RETURN(Zone zone, caller.ZoneOrOwn(request.zone()));
  TrafficQuery query = {.now = now};
  ASSIGN_OR_RETURN(query.since, ParseSince(request.since(), now));
  if (!request.pop().empty()) {
    ASSIGN_OR_RETURN(const PopId pop, plan.pops().Require(request.pop()));
    query.pop = plan.pops()[pop].name;
  }
  if (!request.hostname().empty()) {
    ASSIGN_OR_RETURN(query.scope.hostname, ParseSiteName(request.hostname()));
    if (zone.empty()) {
      const NamedOrigin* origin = plan.overrides().origins.Find({.hostname = query.scope.hostname});
      if (origin == nullptr) {
        return absl::NotFoundError(absl::StrCat(
            query.scope.hostname, " is not registered. If it once was, name the zone that had it"));
      }
      zone = origin->registration.zone;
    }
  }
  query.scope.zone = FoldCase(zone.name());
  return query;
}

absl::Status AddPlanChanges(Database& db, const Caller& caller, const TrafficScope& scope,
                            v1::GetTrafficResponse& response) {
  ASSIGN_OR_RETURN(
      std::vector<MovesOfVersion> versions,
      ListMovesByVersion(db, {.zone = scope.zone, .ip = scope.hostname, .limit = kMostPlanChanges},
                         FromProto(response.since())));
  std::ranges::reverse(versions);
  for (const MovesOfVersion& version : versions) {
    v1::GetTrafficResponse::PlanChange& change = *response.add_plan_changes();
    *change.mutable_time() = ToProto(version.time);
    change.set_plan_version(version.version);
    change.set_moves(version.moves);
    const std::string reason =
        caller.role == Role::kZone ? ForCustomer(version.first_reason) : version.first_reason;
    change.set_cause(reason.substr(0, reason.find("; ")));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReportTraffic(const TrafficParts& parts, const Caller& caller,
                           const v1::ReportTrafficRequest& request,
                           v1::ReportTrafficResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  ASSIGN_OR_RETURN(const Node* node, OwnNode(caller, *plan, request.node()));
  if (request.series().empty() || Printable(request.series(), kLongestSeries) != request.series())
    return BadInput("series must be 1 to ", kLongestSeries, " printable ASCII characters");
  if (request.batch() > INT64_MAX) return BadInput("batch must be below 2^63");
  const CheckedBatch checked = CheckBatch(request, *node, *plan, parts.clock.Now());
  ASSIGN_OR_RETURN(
      const bool is_new,
      parts.traffic_journal.Append(
          {node->name, request.series(), static_cast<int64_t>(request.batch())}, checked));
  response.set_duplicate(!is_new);
  response.set_dropped_rows(checked.dropped_rows);
  return absl::OkStatus();
}

absl::Status GetTraffic(const TrafficParts& parts, const Caller& caller,
                        const v1::GetTrafficRequest& request, v1::GetTrafficResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  ASSIGN_OR_RETURN(const TrafficQuery query,
                   ParseTrafficQuery(caller, request, *plan, parts.clock.Now()));
  RETURN_IF_ERROR(parts.store.Read([&](Database& db) {
    RETURN_IF_ERROR(SummarizeTraffic(db, query, *plan, response));
    return AddPlanChanges(db, caller, query.scope, response);
  }));
  // A mistyped hostname must not look like an idle one.
  const TrafficScope& scope = query.scope;
  if (scope.hostname.empty() || !response.pops().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Zone zone, Zone::Parse(scope.zone));
  if (plan->overrides().origins.Find({.zone = zone, .hostname = scope.hostname}) != nullptr)
    return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat(scope.hostname, " is not registered in zone ", scope.zone,
                                          ", and had no traffic there in that time"));
}

}  // namespace uptier::api
