#include "service/telemetry/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace uptier {

struct Metrics::Counters {
  using Family = prometheus::Family<prometheus::Counter>;

  Family& Add(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }

  prometheus::Histogram* AddDurations(const std::string& name, const std::string& help,
                                      const std::map<std::string, std::string>& labels = {}) {
    // From a query that is answered from memory to the round of a large plan, or a slow download.
    const prometheus::Histogram::BucketBoundaries seconds = {
        0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300};
    return &prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add(labels,
                                                                                      seconds);
  }

  prometheus::Histogram* AddCallDurations(const std::string& port) {
    return AddDurations("uptier_request_duration_seconds",
                        "Time to handle an API call that is not a stream.", {{"port", port}});
  }

  prometheus::Registry registry;
  const std::map<Work, prometheus::Histogram*> durations = {
      {Work::kGrpcCall, AddCallDurations("grpc")},
      {Work::kHttpCall, AddCallDurations("http")},
      {Work::kRound, AddDurations("uptier_round_duration_seconds", "Time to end a round.")},
      {Work::kPublish,
       AddDurations("uptier_publish_duration_seconds",
                    "Time to store and publish a change, with the wait for its turn.")},
      {Work::kFetch, AddDurations("uptier_feed_fetch_duration_seconds",
                                  "Time to refresh a feed and plan with it.")}};
  Family& requests = Add("uptier_requests_total", "API calls, by port and gRPC status code.");
  // Finding a counter by its labels takes a lock, so the commonest one is looked up only once.
  prometheus::Counter& grpc_successes = requests.Add({{"port", "grpc"}, {"code", "OK"}});
  Family& samples =
      Add("uptier_samples_total", "Reported probe samples: accepted, or dropped by cause.");
  Family& fetches =
      Add("uptier_feed_fetches_total", "Refreshes of a feed: changed, unchanged or failed.");
  Family& detected =
      Add("uptier_events_detected_total", "What witnesses or shadow rounds called for, by kind.");
  Family& enforced = Add("uptier_events_enforced_total", "Those of them that were carried out.");
  prometheus::Counter& moves =
      Add("uptier_tier_moves_total", "Recorded moves of an origin's or a region's upper tiers.")
          .Add({});
  prometheus::Counter& snapshots =
      Add("uptier_watch_snapshots_total", "Whole plans sent to watchers.").Add({});

  Family& traffic_reports =
      Add("uptier_traffic_reports_total", "Reports of traffic: counted, duplicate or refused.");
  prometheus::Counter& dropped_rows =
      Add("uptier_traffic_dropped_rows_total", "Rows of those with impossible counts.").Add({});
  const std::vector<std::pair<Family*, uint64_t Traffic::*>> traffic = {
      {&Add("uptier_traffic_requests_total", "Requests from the PoP's clients."),
       &Traffic::requests},
      {&Add("uptier_traffic_edge_hits_total", "Requests that the PoP's own caches answered."),
       &Traffic::edge_hits},
      {&Add("uptier_traffic_tier_hits_total", "Requests that another PoP's cache answered."),
       &Traffic::tier_hits},
      {&Add("uptier_traffic_origin_fetches_total", "Requests that the PoP sent to origins."),
       &Traffic::origin_fetches},
      {&Add("uptier_traffic_errors_total", "Requests that got a status of 500 or more."),
       &Traffic::errors},
      {&Add("uptier_traffic_fallbacks_total", "Requests answered after a hop had failed."),
       &Traffic::fallbacks},
      {&Add("uptier_traffic_client_bytes_total", "Bytes of bodies sent to the PoP's clients."),
       &Traffic::client_bytes},
      {&Add("uptier_traffic_origin_bytes_total", "Bytes of bodies fetched from origins."),
       &Traffic::origin_bytes},
      {&Add("uptier_traffic_peer_bytes_total", "Bytes of bodies fetched from other PoPs."),
       &Traffic::peer_bytes}};
};

Metrics::Metrics() : counters_(std::make_unique<Counters>()) {}
Metrics::~Metrics() = default;

void Metrics::Observe(Work work, std::chrono::duration<double> duration) {
  counters_->durations.at(work)->Observe(duration.count());
}

void Metrics::CountRequest(string_view port, absl::StatusCode code) {
  if (port == "grpc" && code == absl::StatusCode::kOk) {
    counters_->grpc_successes.Increment();
  } else {
    counters_->requests.Add({{"port", std::string(port)}, {"code", absl::StatusCodeToString(code)}})
        .Increment();
  }
}

void Metrics::CountSamples(string_view outcome, uint64_t count) {
  counters_->samples.Add({{"outcome", std::string(outcome)}}).Increment(static_cast<double>(count));
}

void Metrics::CountFetch(string_view feed, string_view outcome) {
  counters_->fetches.Add({{"feed", std::string(feed)}, {"outcome", std::string(outcome)}})
      .Increment();
}

void Metrics::CountMoves(uint64_t count) { counters_->moves.Increment(static_cast<double>(count)); }

void Metrics::CountTraffic(string_view pop, const Traffic& traffic) {
  const std::map<std::string, std::string> labels = {{"pop", std::string(pop)}};
  for (const auto& [family, field] : counters_->traffic)
    family->Add(labels).Increment(static_cast<double>(traffic.*field));
}

void Metrics::CountTrafficReport(string_view outcome, uint64_t dropped_rows) {
  counters_->traffic_reports.Add({{"outcome", std::string(outcome)}}).Increment();
  counters_->dropped_rows.Increment(static_cast<double>(dropped_rows));
}

void Metrics::CountSnapshot() { counters_->snapshots.Increment(); }

void Metrics::CountDetected(string_view kind) {
  counters_->detected.Add({{"kind", std::string(kind)}}).Increment();
  // The enforced counter is created too, so that it reads 0 and is not absent.
  counters_->enforced.Add({{"kind", std::string(kind)}});
}

void Metrics::CountEnforced(string_view kind) {
  counters_->enforced.Add({{"kind", std::string(kind)}}).Increment();
}

std::string Metrics::Text(const std::vector<Gauge>& gauges) const {
  prometheus::Registry scraped;
  for (const Gauge& gauge : gauges) {
    prometheus::BuildGauge()
        .Name(gauge.name)
        .Help(gauge.help)
        .Register(scraped)
        .Add(gauge.labels)
        .Set(gauge.value);
  }
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(counters_->registry.Collect()) +
         serializer.Serialize(scraped.Collect());
}

}  // namespace uptier
