#include "service/api/overview_api.h"

#include <set>

#include "absl/strings/match.h"
#include "base/text.h"
#include "engine/stability/capacity.h"
#include "proto/convert/convert.h"
#include "report/phrases.h"
#include "service/api/hint_reasons.h"
#include "service/api/upstream_api.h"
#include "service/config/setup.h"
#include "service/planning/plan_feed.h"

namespace uptier::api {
namespace {

constexpr int kMostPreviewed = 1000;

const char* StateOf(PopId pop, const Plan& plan) {
  if (std::ranges::count(plan.overrides().down, pop) > 0) return "drained";
  const auto outage = plan.health().pops.find(FoldCase(plan.pops()[pop].name));
  if (outage != plan.health().pops.end()) return Name(outage->second);
  if (plan.IsSick(pop)) return "sick";
  return plan.For(pop).general().WhyIneligible(pop) == Ineligibility::kNoNode ? "no node" : "up";
}

void AddOperatorsView(const Plan& plan, const Weights& weights, v1::ListPopsResponse& response) {
  const std::vector<double> loads = WeightOnEach(plan, weights);
  for (PopId id = 0; id < plan.pops().size(); ++id) {
    v1::ListPopsResponse::Entry& entry = *response.mutable_pops(id);
    entry.set_facility(plan.pops()[id].facility);
    entry.set_state(StateOf(id, plan));
    entry.set_load(loads[id]);
    if (const std::optional<double> capacity = plan.pops()[id].capacity)
      entry.set_capacity(*capacity);
  }
  for (const Suspect& suspect : plan.measurements().vetting().suspects)
    response.mutable_pops(suspect.pop)->set_suspect(Describe(suspect, plan.pops()));
}

}  // namespace

absl::Status GetCaller(const QueryParts& /*parts*/, const Caller& caller,
                       const v1::GetCallerRequest& /*request*/, v1::GetCallerResponse& response) {
  if (caller.actor.empty()) return caller.Refuse("a zone or of an operator");
  response.set_role(std::string(Name(caller.role)));
  response.set_subject(caller.subject);
  return absl::OkStatus();
}

absl::Status ListZones(const QueryParts& parts, const Caller& caller,
                       const v1::ListZonesRequest& /*request*/, v1::ListZonesResponse& response) {
  ASSIGN_OR_RETURN(const Zone own, caller.ZoneOrOwn(""));
  std::set<Zone> zones = {own};
  if (own.empty()) {
    const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
    zones = plan->overrides().Zones();
    for (const auto& [origin, pin] : plan->overrides().origin_pins.all()) zones.insert(origin.zone);
    for (const ProbedAddress& probed : plan->measurements().probes().addresses) {
      for (const ZoneUse& use : probed.zones) zones.insert(use.zone);
    }
    zones.erase(Zone());
  }
  for (const Zone& zone : zones) response.add_zones(zone.name());
  return absl::OkStatus();
}

absl::Status ListPops(const QueryParts& parts, const Caller& caller,
                      const v1::ListPopsRequest& /*request*/, v1::ListPopsResponse& response) {
  RETURN_IF_ERROR(caller.ZoneOrOwn("").status());
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  for (PopId id = 0; id < plan->pops().size(); ++id) {
    const Pop& pop = plan->pops()[id];
    v1::ListPopsResponse::Entry& entry = *response.add_pops();
    entry.set_pop(pop.name);
    if (pop.location) *entry.mutable_place() = ToProto(*pop.location);
    entry.set_city(pop.city);
    entry.set_tier(pop.tier);
    entry.set_contour(pop.contour);
  }
  if (caller.role == Role::kOperator) AddOperatorsView(*plan, parts.setup.Get()->weights, response);
  return absl::OkStatus();
}

absl::Status PreviewHint(const QueryParts& parts, const Caller& caller,
                         const v1::PreviewHintRequest& request, v1::PreviewHintResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, caller.RequireZone(request.zone()));
  if (request.origins_size() > kMostPreviewed)
    return BadInput("a preview holds at most ", Count(kMostPreviewed, "origin"));
  const std::shared_ptr<const Plan> now = parts.plan_feed.current();
  std::string region;
  if (!request.region().empty()) {
    ASSIGN_OR_RETURN(const RegionId id, now->catalogue().Require(request.region()));
    region = now->catalogue()[id].name;
  }

  std::vector<Query> queries;
  Overrides overrides = now->overrides();
  for (const std::string& name : request.origins()) {
    ASSIGN_OR_RETURN(queries.emplace_back(), Query::Parse(name, zone.name(), request.pop(), *now));
    overrides.hints.Set(queries.back().origin, region);
  }
  const Plan then = now->With(std::move(overrides), now->version());
  for (const auto& [origin, edge] : queries) {
    v1::PreviewHintResponse::Entry& entry = *response.add_origins();
    const Decision before = now->DecideAt(edge, origin);
    const Decision after = then.DecideAt(edge, origin);
    *entry.mutable_now() = ToProto(before, *now, edge);
    *entry.mutable_then() = ToProto(after, then, edge);
    *entry.mutable_reasons_now() = ReasonsOf(before, now->For(edge));
    *entry.mutable_reasons_then() = ReasonsOf(after, then.For(edge));
  }
  return absl::OkStatus();
}

}  // namespace uptier::api
