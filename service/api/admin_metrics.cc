#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/text.h"
#include "service/agents/node_status_table.h"
#include "service/api/admin_api.h"
#include "service/api/drains.h"
#include "service/api/failover_api.h"
#include "service/config/setup.h"
#include "service/failover/health_controller.h"
#include "service/planning/publisher.h"
#include "service/planning/sample_buffer.h"
#include "service/replication/replica.h"
#include "service/telemetry/metrics.h"

namespace uptier::api {
namespace {

// The gauges of one scrape.
struct Gauges {
  void Add(const char* name, const char* help, auto value,
           std::map<std::string, std::string> labels = {}) {
    all.push_back(
        {absl::StrCat("uptier_", name), help, static_cast<double>(value), std::move(labels)});
  }

  std::vector<Metrics::Gauge> all;
};

void AddServiceGauges(const StatusParts& parts, const v1::GetStatusResponse& status,
                      Gauges& gauges) {
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  const Config& config = setup->config;
  gauges.Add("start_timestamp_seconds", "When this process started.",
             absl::ToUnixSeconds(parts.started));
  gauges.Add("last_round_timestamp_seconds", "When a round of probes last ended, or 0.",
             status.last_round().seconds());
  gauges.Add("round_interval_seconds", "The length of a round.",
             absl::ToDoubleSeconds(config.round_interval));
  gauges.Add("round_failing", "1 if this replica leads, and its last round could not be published.",
             !status.round_error().empty());
  gauges.Add("reload_failing", "1 if the last reload was refused.", !status.reload_error().empty());
  gauges.Add("leader", "1 if this replica leads, or is alone.", parts.replica.leads());
  gauges.Add("database_failing", "1 if this replica cannot write to its database.",
             !status.database_error().empty());
  gauges.Add("pending_samples", "Samples that wait for the round to end.",
             parts.sample_buffer.size());
  gauges.Add("fetch_interval_seconds", "How often feeds are fetched, or 0 if fetching is off.",
             config.fetch_enabled ? absl::ToDoubleSeconds(config.fetch_interval) : 0);
  for (const v1::FeedStatus& feed : status.feeds()) {
    gauges.Add("feed_confirmed_timestamp_seconds",
               "When a server last gave or confirmed the feed's copy, or 0.",
               feed.confirmed().seconds(), {{"feed", feed.name()}});
    gauges.Add("feed_failing", "1 if the feed's last refresh failed.", !feed.last_error().empty(),
               {{"feed", feed.name()}});
  }
}

void AddPlanGauges(const Plan& plan, const v1::GetStatusResponse& status, Gauges& gauges) {
  gauges.Add("plan_version", "The version that is being served.", status.plan_version());
  gauges.Add("plan_frozen", "1 while the plan is frozen.", status.frozen());
  gauges.Add("pops", "PoPs in the inventory.", status.pops());
  gauges.Add("drained_pops", "PoPs that are drained.", status.drained_size());
  gauges.Add("suspect_pops", "PoPs whose location is suspect.", status.suspect_pops_size());
  gauges.Add("probed_addresses", "Addresses that have samples.", status.probed_addresses());
  gauges.Add("prefixes", "Prefixes in the range table.", status.prefixes());
  const auto origins = plan.overrides().origins.all();
  gauges.Add("named_origins", "Origins that are registered by hostname.", origins.size());
  gauges.Add("unresolved_origins", "Named origins with a DNS name that fails.",
             std::ranges::count_if(
                 origins, [](const auto& origin) { return !origin->resolve_error.empty(); }));
  gauges.Add("origins_on_standby", "Named origins that have failed over.",
             std::ranges::count_if(origins, [](const auto& origin) { return origin->on_standby; }));
}

void AddDrainGauges(const Plan& plan, Gauges& gauges) {
  const auto add = [&](const char* kind, const std::string& name) {
    gauges.Add("drain", "1 for each PoP and node that has a drain.", 1,
               {{"kind", kind}, {"name", name}});
  };
  for (const PopId pop : plan.overrides().down) add("pop", plan.pops()[pop].name);
  for (const auto& [name, node] : plan.deployment().nodes) {
    if (node.drained) add("node", name);
  }
}

void AddNodeGauges(const Plan& plan, const NodeStatusTable& node_statuses, Gauges& gauges) {
  for (const auto& [name, node] : plan.deployment().nodes) {
    const NodeReport report = node_statuses.Find(name).value_or(NodeReport());
    gauges.Add("node_applied_version", "The newest version that the node's cache obeys.",
               report.applied_version, {{"node", name}});
    gauges.Add("node_report_timestamp_seconds", "When the node's agent last reported, or 0.",
               absl::ToUnixSeconds(report.time), {{"node", name}});
    gauges.Add("node_failing", "1 if the node's agent reports an error.", !report.error.empty(),
               {{"node", name}});
    gauges.Add("node_drained", "1 if the node or its PoP is drained.",
               IsDrainedOrInDrainedPop(node, plan), {{"node", name}});
  }
}

void AddHealthGauges(const StatusParts& parts, const Plan& plan, Gauges& gauges) {
  const std::shared_ptr<const HealthController::Snapshot> snapshot =
      parts.health_controller.snapshot();
  const Health& health = snapshot->health;
  gauges.Add("witnesses", "Witnesses that have been heard lately.", snapshot->isolated.size());
  gauges.Add("pops_out", "PoPs that witnesses find down, unfit or unproven.", health.pops.size());
  for (const auto& [name, node] : plan.deployment().nodes) {
    if (IsDrainedOrInDrainedPop(node, plan) || !health.pops.contains(FoldCase(node.pop))) continue;
    gauges.Add("pop_out", "1 for each PoP that is down, unfit or unproven, and is not drained.", 1,
               {{"pop", std::string(plan.pops().NameOf(plan.pops().Find(node.pop)))}});
  }
  gauges.Add("links_cut", "Upper tiers that one edge cannot reach.", health.cuts.size());
  gauges.Add("alarms", "Contours, or the fleet, where most PoPs look down.", health.alarmed.size());
  gauges.Add("alerts", "Alerts of any kind, as `uptier health` lists them.", Alerts(parts).size());
}

}  // namespace

std::string MetricsText(const StatusParts& parts) {
  const v1::GetStatusResponse status = StatusOf(parts);
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  Gauges gauges;
  AddServiceGauges(parts, status, gauges);
  AddPlanGauges(*plan, status, gauges);
  AddDrainGauges(*plan, gauges);
  AddNodeGauges(*plan, parts.node_statuses, gauges);
  AddHealthGauges(parts, *plan, gauges);
  return parts.metrics.Text(gauges.all);
}

}  // namespace uptier::api
