// The agent's own /metrics, for Prometheus.

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/endpoint.h"
#include "edge/agent/traffic_reporter.h"
#include "uptier/v1/fleet.pb.h"

struct MHD_Daemon;

namespace uptier::edge {

// Returns the page, in Prometheus's text format. It has no label for each hostname.
std::string AgentMetrics(const v1::ReportNodeRequest& status,
                         const TrafficReporter::Totals& traffic);

// Serves one page at /metrics, on a thread of its own.
class MetricsServer {
 public:
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Start(const Endpoint& endpoint,
                                                              std::function<std::string()> page);
  ~MetricsServer();

 private:
  std::function<std::string()> page_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace uptier::edge
