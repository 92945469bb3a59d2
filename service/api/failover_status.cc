// What the service tells the operator about failures.

#include "proto/convert/convert.h"
#include "service/api/agent_calls.h"
#include "service/api/failover_api.h"

namespace uptier::api {

absl::Status GetHealth(const Call& call, const v1::GetHealthRequest& /*request*/,
                       v1::GetHealthResponse& response) {
  RETURN_IF_ERROR(call.RequireOperator());
  const std::shared_ptr<const Setup> setup = call.service.setup();
  const std::shared_ptr<const Plan> plan = call.service.plan();
  const std::shared_ptr<const HealthController::Snapshot> snapshot =
      call.service.health_controller().snapshot();
  const Config& config = setup->config;
  response.set_pop_mode(config.failover.pops);
  response.set_origin_mode(config.failover.origins);
  response.set_selection_mode(config.selection_mode);

  const auto add_outage = [&](const std::string& pop, const char* state, const std::string& edge) {
    v1::GetHealthResponse::Outage& outage = *response.add_outages();
    outage.set_pop(std::string(plan->pops().NameOf(plan->pops().Find(pop))));
    outage.set_state(state);
    outage.set_edge(std::string(plan->pops().NameOf(plan->pops().Find(edge))));
    outage.set_enforced(config.failover.pops == kEnforced);
  };
  for (const auto& [pop, outage] : snapshot->health.pops) add_outage(pop, Name(outage), "");
  for (const Cut& cut : snapshot->health.cuts) add_outage(cut.upper_tier, "cut", cut.edge);

  for (const auto& [name, witness] : snapshot->witness_set) {
    const auto isolated = snapshot->isolated.find(name);
    if (isolated == snapshot->isolated.end() && witness.in_fleet &&
        !snapshot->assignments.Has(PopSubject(name)))
      continue;
    v1::GetHealthResponse::Witness& entry = *response.add_witnesses();
    DescribeWitness(witness, entry);
    entry.set_state(isolated == snapshot->isolated.end() ? "silent"
                    : isolated->second                   ? "cut off"
                                                         : "active");
  }
  for (std::string& alert : call.service.Alerts()) response.add_alerts(std::move(alert));
  for (const Registry::Entry& origin : plan->overrides().origins.all()) {
    if (!origin->unproven.empty()) response.add_waiting(origin->registration.hostname);
    if (origin->on_standby) response.add_on_standby(origin->registration.hostname);
  }
  response.set_following(config.contour.follow);
  if (const absl::Time answered = call.service.mirror().link().answered;
      answered != absl::UnixEpoch())
    *response.mutable_followed() = ToProto(answered);
  return absl::OkStatus();
}

}  // namespace uptier::api
