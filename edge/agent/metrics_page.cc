#include "edge/agent/metrics_page.h"

#include <microhttpd.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <vector>

#include "base/net/listener.h"

namespace uptier::edge {

std::string AgentMetrics(const v1::ReportNodeRequest& status,
                         const TrafficReporter::Totals& traffic) {
  prometheus::Registry registry;
  const auto family = [&](auto builder, const std::string& name, const std::string& help) -> auto& {
    return builder.Name("uptier_agent_" + name).Help(help).Register(registry);
  };
  const auto gauge = [&](const std::string& name, const std::string& help, uint64_t value) {
    family(prometheus::BuildGauge(), name, help).Add({}).Set(static_cast<double>(value));
  };
  gauge("plan_version", "The plan version that the cache has applied.", status.applied_version());
  gauge("has_module", "1 if the cache has uptier's module.", status.has_module() ? 1 : 0);
  gauge("failing", "1 if the agent has an error, or the cache is sick.",
        status.error().empty() && status.fault().empty() ? 0 : 1);
  family(prometheus::BuildCounter(), "uncounted_total",
         "Requests and fetches that found no room to be reported.")
      .Add({})
      .Increment(static_cast<double>(traffic.dropped));

  auto& bytes =
      family(prometheus::BuildCounter(), "body_bytes_total", "Bytes of the bodies of replies.");
  auto& errors =
      family(prometheus::BuildCounter(), "errors_total", "Replies with a status of 500 or more.");
  auto& first_byte = family(prometheus::BuildHistogram(), "first_byte_seconds",
                            "Requests and fetches, by the time to the reply's first byte.");
  std::vector<double> bounds;
  for (const int64_t bound : table::kFirstByteBoundsMs)
    bounds.push_back(static_cast<double>(bound) / 1000);
  for (const auto& [key, counts] : traffic.counts) {
    const prometheus::Labels labels = {{"event", key.first}, {"result", key.second}};
    bytes.Add(labels).Increment(static_cast<double>(counts.bytes));
    errors.Add(labels).Increment(static_cast<double>(counts.errors));
    first_byte.Add(labels, bounds)
        .ObserveMultiple({counts.first_byte.begin(), counts.first_byte.end()},
                         static_cast<double>(counts.first_byte_total_ms) / 1000);
  }
  return prometheus::TextSerializer().Serialize(registry.Collect());
}

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(
    const Endpoint& endpoint, std::function<std::string()> page) {
  ASSIGN_OR_RETURN(const Listener listener, OpenListener("metrics", endpoint));
  auto server = std::make_unique<MetricsServer>();
  server->page_ = std::move(page);
  const MHD_AccessHandlerCallback answer = [](void* self, MHD_Connection* connection,
                                              const char* path, const char*, const char*,
                                              const char*, size_t*, void**) {
    const bool found = string_view(path) == "/metrics";
    std::string body =
        found ? static_cast<MetricsServer*>(self)->page_() : "There is only /metrics.\n";
    MHD_Response* reply =
        MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(reply, "Content-Type", "text/plain; version=0.0.4");
    const MHD_Result queued =
        MHD_queue_response(connection, found ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, reply);
    MHD_destroy_response(reply);
    return queued;
  };
  server->daemon_ =
      MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, nullptr, nullptr, answer, server.get(),
                       MHD_OPTION_LISTEN_SOCKET, listener.fd, MHD_OPTION_CONNECTION_LIMIT, 32U,
                       MHD_OPTION_CONNECTION_TIMEOUT, 10U, MHD_OPTION_END);
  if (server->daemon_ == nullptr)
    return absl::UnavailableError("cannot start the server of /metrics");
  return server;
}

MetricsServer::~MetricsServer() {
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

}  // namespace uptier::edge
