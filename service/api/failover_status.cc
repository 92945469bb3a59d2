// What the service tells the operator about failures.

#include "proto/convert/convert.h"
#include "report/transition_text.h"
#include "service/agents/node_status_table.h"
#include "service/api/admin_api.h"
#include "service/api/agent_calls.h"
#include "service/api/drains.h"
#include "service/api/failover_api.h"
#include "service/config/setup.h"
#include "service/failover/dns_updater.h"
#include "service/failover/health_controller.h"
#include "service/failover/origin_failover_executor.h"
#include "service/planning/publisher.h"
#include "service/replication/replica.h"
#include "service/replication/zone_mirror.h"
#include "store/store.h"

namespace uptier::api {

std::vector<std::string> Alerts(const StatusParts& parts) {
  std::vector<std::string> alerts;
  const std::shared_ptr<const HealthController::Snapshot> snapshot =
      parts.health_controller.snapshot();
  for (const std::string& contour : snapshot->health.alarmed) {
    alerts.push_back(
        absl::StrCat("most of ", DescribeContour(contour), " looks down",
                     parts.publisher.plan()->health().alarmed.contains(contour)
                         ? ", so its plan is frozen: `uptier shadow report --all` has the evidence"
                         : ""));
  }
  const std::shared_ptr<const Plan> current = parts.publisher.plan();
  for (const auto& [name, node] : current->deployment().nodes) {
    const std::string fault = parts.node_statuses.Find(name).value_or(NodeReport()).fault;
    if (!fault.empty() && !IsDrainedOrInDrainedPop(node, *current))
      alerts.push_back(absl::StrCat("node ", name, " is sick: ", fault));
  }
  for (const Registry::Entry& origin : current->overrides().origins.all()) {
    const absl::Status known = CheckContours(origin->registration, current->pops());
    if (known.ok() || !parts.setup.Get()->config.contour.name.empty()) continue;
    alerts.push_back(absl::StrCat("a copy of ", origin->registration.hostname,
                                  " is not used, since ", known.message()));
    break;
  }
  for (const std::string& fault : {parts.replica.database_error(), DiskWarning(parts)}) {
    if (!fault.empty()) alerts.push_back(fault);
  }
  if (!parts.store.leads()) return alerts;
  std::ranges::move(parts.origin_failover.Alerts(), std::back_inserter(alerts));
  std::ranges::move(parts.dns.Alerts(), std::back_inserter(alerts));
  if (const std::string error = parts.mirror.link().error;
      !error.empty() && !parts.setup.Get()->config.contour.follow.empty()) {
    alerts.push_back("the main service is not being followed: " + error);
  }
  return alerts;
}

absl::Status GetHealth(const StatusParts& parts, const Caller& caller,
                       const v1::GetHealthRequest& /*request*/, v1::GetHealthResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const std::shared_ptr<const HealthController::Snapshot> snapshot =
      parts.health_controller.snapshot();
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

  for (const auto& [name, witness] : snapshot->roster->witness_set) {
    const auto isolated = snapshot->isolated.find(name);
    if (isolated == snapshot->isolated.end() && witness.in_fleet &&
        !snapshot->roster->assignments.Has(PopSubject(name)))
      continue;
    v1::GetHealthResponse::Witness& entry = *response.add_witnesses();
    DescribeWitness(witness, entry);
    entry.set_state(isolated == snapshot->isolated.end() ? "silent"
                    : isolated->second                   ? "cut off"
                                                         : "active");
  }
  for (std::string& alert : Alerts(parts)) response.add_alerts(std::move(alert));
  for (const Registry::Entry& origin : plan->overrides().origins.checked()) {
    if (!origin->unproven.empty()) response.add_waiting(origin->registration.hostname);
    if (origin->on_standby) response.add_on_standby(origin->registration.hostname);
  }
  response.set_following(config.contour.follow);
  if (const absl::Time answered = parts.mirror.link().answered; answered != absl::UnixEpoch())
    *response.mutable_followed() = ToProto(answered);
  return absl::OkStatus();
}

}  // namespace uptier::api
