#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "base/web_names.h"
#include "engine/explain/cutover_preview.h"
#include "service/api/fleet_api.h"
#include "service/api/operator_edit.h"
#include "service/planning/publisher.h"
#include "service/traffic/recent_demand.h"
#include "store/store.h"

namespace uptier::api {
namespace {

// Returns the PoP that `name` means, in lower case, or "" for the origin. The cache configuration
// that is being imported names machines, so a node's name or address stands for its PoP.
absl::StatusOr<std::string> ParentNamed(const std::string& name, const Nodes& nodes,
                                        const Inventory& pops) {
  if (name.empty() || FoldCase(name) == kOriginHop) return "";
  const absl::StatusOr<const Node*> node = RequireNode(name, nodes);
  ASSIGN_OR_RETURN(const PopId pop,
                   pops.Require(pops.Find(name) == kNoPop && node.ok() ? (*node)->pop : name));
  return FoldCase(pops[pop].name);
}

absl::Status AddRule(const v1::ImportParentsRequest::Rule& rule, const Inventory& pops,
                     Deployment& deployment) {
  ParentScope scope = {.edge = FoldCase(rule.pop())};
  if (rule.hostname().empty()) {
    ASSIGN_OR_RETURN(scope.zone, Zone::ParseOptional(rule.zone()));
  } else {
    ASSIGN_OR_RETURN(scope.hostname, ParseSiteName(rule.hostname()));
  }
  if (!rule.pop().empty()) RETURN_IF_ERROR(pops.Require(rule.pop()).status());
  if (rule.parent().empty()) return BadInput("parent is required: name a PoP, or \"origin\"");

  Parents parents;
  ASSIGN_OR_RETURN(parents.primary, ParentNamed(rule.parent(), deployment.nodes, pops));
  ASSIGN_OR_RETURN(parents.fallback, ParentNamed(rule.fallback(), deployment.nodes, pops));
  if (parents.primary.empty() || parents.fallback == parents.primary) parents.fallback.clear();
  if (deployment.cutover.parents.try_emplace(scope, parents).first->second == parents)
    return absl::OkStatus();
  return BadInput("an earlier rule gives the same misses other parents");
}

absl::Status ApplyCutover(const v1::SetCutoverRequest& request, const Inventory& pops,
                          Cutover& cutover) {
  const bool partial = request.has_percent() || !request.zones().empty() || !request.pops().empty();
  if (partial == request.everything())
    return BadInput("name either everything, or some zones, PoPs or a percentage");
  if (request.percent() > 100) return BadInput(request.percent(), " is not a percentage");
  if (request.everything())
    cutover = {.parents = std::move(cutover.parents), .percent = request.enabled() ? 100U : 0U};
  if (request.has_percent()) cutover.percent = request.percent();
  for (const std::string& name : request.zones()) {
    ASSIGN_OR_RETURN(const Zone zone, Zone::Parse(name));
    cutover.zones[zone] = request.enabled();
  }
  for (const std::string& name : request.pops()) {
    RETURN_IF_ERROR(pops.Require(name).status());
    cutover.pops[FoldCase(name)] = request.enabled();
  }
  return absl::OkStatus();
}

std::string Describe(const v1::SetCutoverRequest& request) {
  std::vector<std::string> parts;
  if (request.everything()) parts.emplace_back("everything");
  if (request.has_percent()) parts.push_back(absl::StrCat(request.percent(), "% of hostnames"));
  for (const std::string& zone : request.zones()) parts.push_back("zone " + zone);
  for (const std::string& pop : request.pops()) parts.push_back("PoP " + pop);
  return absl::StrJoin(parts, ", ");
}

v1::PreviewCutoverResponse::Paths PathsToProto(const MissPaths& paths, const Inventory& pops) {
  v1::PreviewCutoverResponse::Paths message;
  for (const PopId pop : paths.upper_tiers) message.add_upper_tiers(pops[pop].name);
  message.set_fetchers(paths.fetchers);
  message.set_to_origin_ms(static_cast<float>(paths.to_origin_ms.value_or(0)));
  message.set_miss_ms(static_cast<float>(paths.miss_ms.value_or(0)));
  return message;
}

}  // namespace

absl::Status ImportParents(const OperatorParts& parts, const Caller& caller,
                           const v1::ImportParentsRequest& request,
                           v1::ImportParentsResponse& response) {
  return EditOperatorState(
      parts, caller, "cutover.import", Count(request.rules_size(), "rule"), response,
      [&](OperatorState& operator_state, const Measurements& measurements) {
        Cutover& cutover = operator_state.deployment.cutover;
        if (cutover == Cutover() && !request.rules().empty()) {
          cutover.percent = 0;
          response.set_warning(
              "every named origin now follows these parents, until `uptier cutover enable`");
        }
        cutover.parents.clear();
        for (int i = 0; i < request.rules_size(); ++i) {
          const v1::ImportParentsRequest::Rule& rule = request.rules(i);
          RETURN_IF_ERROR(
              Annotate(AddRule(rule, measurements.pops(), operator_state.deployment),
                       rule.source().empty() ? absl::StrCat("rule ", i + 1) : rule.source()));
        }
        return absl::OkStatus();
      });
}

absl::Status SetCutover(const OperatorParts& parts, const Caller& caller,
                        const v1::SetCutoverRequest& request, v1::SetCutoverResponse& response) {
  for (const std::string& name : request.zones()) {
    const absl::StatusOr<Zone> zone = Zone::Parse(name);
    if (zone.ok() && parts.publisher.plan()->overrides().origins.IdsIn(*zone).empty())
      response.set_warning(absl::StrCat("zone ", name, " has no named origin"));
  }
  return EditOperatorState(
      parts, caller, request.enabled() ? "cutover.enable" : "cutover.disable", Describe(request),
      response, [&](OperatorState& operator_state, const Measurements& measurements) {
        return ApplyCutover(request, measurements.pops(), operator_state.deployment.cutover);
      });
}

absl::Status GetCutover(const OperatorParts& parts, const Caller& caller,
                        const v1::GetCutoverRequest& /*request*/,
                        v1::GetCutoverResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const Cutover& cutover = plan->deployment().cutover;
  response.set_parent_rules(cutover.parents.size());
  response.set_percent(cutover.percent);
  for (const auto& [zone, enabled] : cutover.zones) {
    *(enabled ? response.add_enabled_zones() : response.add_disabled_zones()) = zone.name();
  }
  for (const auto& [name, enabled] : cutover.pops) {
    const PopId pop = plan->pops().Find(name);
    *(enabled ? response.add_enabled_pops() : response.add_disabled_pops()) =
        pop == kNoPop ? name : plan->pops()[pop].name;
  }
  return absl::OkStatus();
}

absl::Status PreviewCutover(const TrafficParts& parts, const Caller& caller,
                            const v1::PreviewCutoverRequest& request,
                            v1::PreviewCutoverResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  ASSIGN_OR_RETURN(const Zone zone, Zone::ParseOptional(request.zone()));
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  const Registry& registry = plan->overrides().origins;
  ASSIGN_OR_RETURN(MissesByOrigin misses, parts.store.Read([&](Database& db) {
    return ReadRecentMisses(db, plan->pops(), parts.clock.Now());
  }));
  for (const OriginId& id : registry.IdsIn(zone)) {
    const CutoverPreview preview = uptier::PreviewCutover(*registry.Find(id), *plan, misses[id]);
    v1::PreviewCutoverResponse::Entry& entry = *response.add_origins();
    entry.set_zone(id.zone.name());
    entry.set_hostname(id.hostname);
    *entry.mutable_today() = PathsToProto(preview.today, plan->pops());
    *entry.mutable_proposed() = PathsToProto(preview.proposed, plan->pops());
    entry.set_estimated(preview.today.miss_ms && preview.proposed.miss_ms);
    entry.set_edges(preview.edges);
    entry.set_edges_changed(preview.edges_changed);
    entry.set_edges_enabled(preview.edges_enabled);
    entry.set_misses(preview.misses);
  }
  const auto gain = [](const auto& entry) {
    const double ms = entry.estimated() ? entry.today().miss_ms() - entry.proposed().miss_ms() : 0;
    return std::pair(ms * static_cast<double>(entry.misses()), ms);
  };
  std::stable_sort(response.mutable_origins()->pointer_begin(),
                   response.mutable_origins()->pointer_end(),
                   [&](const auto* a, const auto* b) { return gain(*a) > gain(*b); });
  return absl::OkStatus();
}

}  // namespace uptier::api
