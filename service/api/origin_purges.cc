// The handlers of Purge and GetProgress, from origins.proto.

#include <map>
#include <vector>

#include "base/os/clock.h"
#include "base/web_names.h"
#include "service/agents/node_status_table.h"
#include "service/api/origin_api.h"
#include "service/origins/origin_editor.h"
#include "service/planning/publisher.h"

namespace uptier::api {
namespace {

absl::StatusOr<std::vector<PurgeTarget>> ReadPurgeTargets(const v1::PurgeRequest& request) {
  const int count = request.urls_size() + request.prefixes_size() + request.tags_size() +
                    request.hostnames_size();
  if (request.everything() == (count > 0) || count > kMaxPurgesPerCall) {
    return BadInput("a purge needs either `everything`, or from 1 to ", kMaxPurgesPerCall,
                    " URLs, prefixes, tags and hostnames");
  }
  std::vector<PurgeTarget> targets;
  for (const auto& [texts, parse] : {std::pair(&request.urls(), &PurgeTarget::ParseUrl),
                                     {&request.prefixes(), &PurgeTarget::ParsePrefix},
                                     {&request.tags(), &PurgeTarget::ParseTag},
                                     {&request.hostnames(), &PurgeTarget::ParseSite}}) {
    for (const std::string& text : *texts) {
      ASSIGN_OR_RETURN(targets.emplace_back(), parse(text));
      targets.back().soft = request.soft();
    }
  }
  return targets;
}

// The targets that go into one origin's log.
using OriginPurge = std::pair<OriginId, std::vector<PurgeTarget>>;

// Finds the origins of each target. A hostname that only a wildcard covers becomes a prefix.
absl::StatusOr<std::vector<OriginPurge>> GroupByOrigin(std::vector<PurgeTarget> targets,
                                                       const Zone& zone, const Registry& registry) {
  std::map<OriginId, std::vector<PurgeTarget>> grouped;
  for (PurgeTarget& target : targets) {
    if (target.kind == PurgeTarget::Kind::kTag) {
      for (const OriginId& id : registry.IdsIn(zone)) grouped[id].push_back(target);
      continue;
    }
    const OriginId id = {.zone = zone, .hostname = target.hostname};
    const NamedOrigin* origin =
        IsWildcard(id.hostname) ? registry.Find(id) : registry.FindCovering(id);
    if (origin == nullptr) return NoSuchOrigin(id);
    if (target.kind == PurgeTarget::Kind::kSite && origin->registration.hostname != id.hostname)
      target = {PurgeTarget::Kind::kPrefix, id.hostname, "/", target.soft};
    grouped[origin->id()].push_back(std::move(target));
  }
  if (grouped.empty())
    return absl::NotFoundError(absl::StrCat("zone ", zone.name(), " has no named origin"));
  return std::vector<OriginPurge>(grouped.begin(), grouped.end());
}

}  // namespace

absl::Status Purge(const OriginParts& parts, const Caller& caller, const v1::PurgeRequest& request,
                   v1::PurgeResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, caller.RequireZone(request.zone()));
  ASSIGN_OR_RETURN(std::vector<PurgeTarget> targets, ReadPurgeTargets(request));
  // Another replica may have just registered a hostname that the purge covers.
  RETURN_IF_ERROR(parts.publisher.Sync());
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const Registry& registry = plan->overrides().origins;
  if (request.everything()) {
    for (const OriginId& id : registry.IdsIn(zone))
      targets.push_back({.hostname = id.hostname, .soft = request.soft()});
  }
  ASSIGN_OR_RETURN(const std::vector<OriginPurge> purges, GroupByOrigin(targets, zone, registry));

  const auto purge_one = [&](OriginEditor& editor, size_t index) -> absl::Status {
    const auto& [id, its_targets] = purges[index];
    for (const PurgeTarget& target : its_targets) {
      // A tag goes to every origin, and is audited once.
      if (target.kind != PurgeTarget::Kind::kTag || index == 0)
        RETURN_IF_ERROR(editor.Audit(zone, "purge", target.ToString()));
    }
    // A hostname that was deleted meanwhile is no reason to leave the rest unpurged.
    const absl::Status status = editor.Purge(id, its_targets);
    return absl::IsNotFound(status) ? absl::OkStatus() : status;
  };
  const OriginEdit about = {caller.turn(), absl::StrCat("purge in zone ", zone.name()),
                            caller.actor, parts.clock.Now()};
  RETURN_IF_ERROR(EditEachOrigin(parts.publisher, about, purges.size(), purge_one));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status GetProgress(const OriginParts& parts, const Caller& caller,
                         const v1::GetProgressRequest& request, v1::GetProgressResponse& response) {
  RETURN_IF_ERROR(caller.ZoneOrOwn(request.zone()).status());
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  if (request.plan_version() == 0) return BadInput("plan_version is required");
  for (const auto& [name, node] : plan->deployment().nodes) {
    const std::optional<NodeReport> report = parts.node_statuses.Find(name);
    if (report && report->applied_version >= request.plan_version() && !report->ignores_purges) {
      response.set_applied(response.applied() + 1);
    } else if (caller.role == Role::kOperator) {
      response.add_waiting_for(name);
    }
  }
  response.set_nodes(plan->deployment().nodes.size());
  return absl::OkStatus();
}

}  // namespace uptier::api
