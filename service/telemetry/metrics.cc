#include "service/telemetry/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace uptier {

struct Metrics::Counters {
  using Family = prometheus::Family<prometheus::Counter>;

  Family& Add(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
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
};

Metrics::Metrics() : counters_(std::make_unique<Counters>()) {}
Metrics::~Metrics() = default;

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
