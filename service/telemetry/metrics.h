// Prometheus metrics. No label names an origin or a zone, so their number stays small.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"

namespace uptier {

// The service's counters. Thread-safe.
class Metrics {
 public:
  // A value that is read when it is scraped.
  struct Gauge {
    std::string name;
    std::string help;
    double value;
    std::map<std::string, std::string> labels;
  };

  // What the nodes of one PoP counted.
  struct Traffic {
    uint64_t requests, edge_hits, tier_hits, origin_fetches, errors, fallbacks;
    uint64_t client_bytes, origin_bytes, peer_bytes;
  };

  Metrics();
  ~Metrics();

  void CountRequest(string_view port, absl::StatusCode code);
  void CountSamples(string_view outcome, uint64_t count);
  void CountFetch(string_view feed, string_view outcome);
  void CountMoves(uint64_t count);

  void CountTraffic(string_view pop, const Traffic& traffic);
  void CountTrafficReport(string_view outcome, uint64_t dropped_rows);

  // Counts a whole plan that was sent to a watcher.
  void CountSnapshot();

  // Count an event of `kind` that was called for, and one that was carried out.
  void CountDetected(string_view kind);
  void CountEnforced(string_view kind);

  // Returns the counters and `gauges` in Prometheus's text format.
  std::string Text(const std::vector<Gauge>& gauges) const;

 private:
  struct Counters;
  const std::unique_ptr<Counters> counters_;
};

}  // namespace uptier
