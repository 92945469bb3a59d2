// Prometheus metrics. No label names an origin or a zone, so their number stays small.

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"

namespace uptier {

// The service's counters and histograms. Thread-safe.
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

  // The kinds of work whose durations are kept.
  enum class Work : uint8_t { kGrpcCall, kHttpCall, kRound, kPublish, kFetch };

  // Adds its own lifetime to the histogram of `work`.
  class Timer {
   public:
    Timer(Metrics& metrics, Work work) : metrics_(metrics), work_(work) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { metrics_.Observe(work_, std::chrono::steady_clock::now() - began_); }

   private:
    Metrics& metrics_;
    const Work work_;
    const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  };

  Metrics();
  ~Metrics();

  void Observe(Work work, std::chrono::duration<double> duration);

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

  // Returns the counters, the histograms and `gauges` in Prometheus's text format.
  std::string Text(const std::vector<Gauge>& gauges) const;

 private:
  struct Counters;
  const std::unique_ptr<Counters> counters_;
};

}  // namespace uptier
