#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "service/agents/node_status_table.h"
#include "service/api/admin_api.h"
#include "service/api/failover_api.h"
#include "service/failover/health_controller.h"
#include "service/planning/publisher.h"
#include "service/planning/sample_buffer.h"
#include "service/telemetry/metrics.h"
#include "store/store.h"

namespace uptier::api {

std::string MetricsText(const StatusParts& parts) {
  const v1::GetStatusResponse status = StatusOf(parts);
  std::vector<Metrics::Gauge> gauges;
  const auto add = [&](const char* name, const char* help, auto value,
                       std::map<std::string, std::string> labels = {}) {
    gauges.push_back(
        {absl::StrCat("uptier_", name), help, static_cast<double>(value), std::move(labels)});
  };
  add("plan_version", "The version that is being served.", status.plan_version());
  add("plan_frozen", "1 while the plan is frozen.", status.frozen());
  add("last_round_timestamp_seconds", "When a round of probes last ended, or 0.",
      status.last_round().seconds());
  add("round_failing", "1 if the last round could not be published.",
      !status.round_error().empty());
  add("reload_failing", "1 if the last reload was refused.", !status.reload_error().empty());
  add("leader", "1 if this replica leads, or is alone.", parts.store.leads());
  add("database_failing", "1 if this replica cannot use PostgreSQL.",
      !status.database_error().empty());
  add("pops", "PoPs in the inventory.", status.pops());
  add("drained_pops", "PoPs that are drained.", status.drained_size());
  add("suspect_pops", "PoPs whose location is suspect.", status.suspect_pops_size());
  add("probed_addresses", "Addresses that have samples.", status.probed_addresses());
  add("prefixes", "Prefixes in the range table.", status.prefixes());
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const auto origins = plan->overrides().origins.all();
  add("named_origins", "Origins that are registered by hostname.", origins.size());
  add("unresolved_origins", "Named origins with a DNS name that fails.",
      std::ranges::count_if(origins,
                            [](const auto& origin) { return !origin->resolve_error.empty(); }));
  for (const auto& [name, node] : plan->deployment().nodes) {
    const NodeReport report = parts.node_statuses.Find(name).value_or(NodeReport());
    add("node_applied_version", "The newest version that the node's cache obeys.",
        report.applied_version, {{"node", name}});
    add("node_report_timestamp_seconds", "When the node's agent last reported, or 0.",
        absl::ToUnixSeconds(report.time), {{"node", name}});
    add("node_failing", "1 if the node's agent reports an error.", !report.error.empty(),
        {{"node", name}});
  }
  const std::shared_ptr<const HealthController::Snapshot> snapshot =
      parts.health_controller.snapshot();
  add("witnesses", "Witnesses that have been heard lately.", snapshot->isolated.size());
  add("pops_out", "PoPs that witnesses find down, unfit or unproven.",
      snapshot->health.pops.size());
  add("links_cut", "Upper tiers that one edge cannot reach.", snapshot->health.cuts.size());
  add("alarms", "Contours, or the fleet, where most PoPs look down.",
      snapshot->health.alarmed.size());
  add("alerts", "Alerts of any kind, as `uptier health` lists them.", Alerts(parts).size());
  add("origins_on_standby", "Named origins that have failed over.",
      std::ranges::count_if(origins, [](const auto& origin) { return origin->on_standby; }));
  add("pending_samples", "Samples that wait for the round to end.", parts.sample_buffer.size());
  for (const v1::FeedStatus& feed : status.feeds()) {
    add("feed_confirmed_timestamp_seconds",
        "When a server last gave or confirmed the feed's copy, or 0.", feed.confirmed().seconds(),
        {{"feed", feed.name()}});
    add("feed_failing", "1 if the feed's last refresh failed.", !feed.last_error().empty(),
        {{"feed", feed.name()}});
  }
  return parts.metrics.Text(gauges);
}

}  // namespace uptier::api
