#include "service/traffic/counts.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "base/web_names.h"
#include "engine/plan/plan.h"
#include "probes/sample.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier {
namespace {

using enum TrafficCounter;
using ReportedRow = v1::ReportTrafficRequest::Row;

// These are above what one node counts in weeks, as it may while the service cannot be reached.
constexpr uint64_t kMostEventsInRow = 1'000'000'000'000;
constexpr uint64_t kMostBytesOrMsInRow = 100'000'000'000'000'000;
constexpr int kMostTimingsInBatch = 5000;

uint64_t SaturatingSum(uint64_t a, uint64_t b) { return a + std::min(b, UINT64_MAX - a); }

bool IsPossible(const ReportedRow& row) {
  const auto in_range = [](uint64_t events) { return events <= kMostEventsInRow; };
  return in_range(row.count()) && in_range(row.errors()) &&
         std::ranges::all_of(row.first_byte(), in_range) && row.bytes() <= kMostBytesOrMsInRow &&
         row.first_byte_total_ms() <= kMostBytesOrMsInRow;
}

void AddTiming(const ReportedRow& row, TrafficCounter timing, stored::TrafficCell& cell) {
  AddCount(cell, timing, row.first_byte_total_ms());
  for (int i = 0; i < row.first_byte_size(); ++i)
    AddCount(cell, timing, row.first_byte(i), 1 + std::min<size_t>(i, kFirstByteBoundsMs.size()));
}

void AddClientRow(const ReportedRow& row, bool in_own_pop, stored::TrafficCell& cell) {
  AddCount(cell, kRequests, row.count());
  AddCount(cell, kClientBytes, row.bytes());
  AddCount(cell, kErrors, row.errors());
  if (row.fallback()) AddCount(cell, kFallbacks, row.count());
  if (!row.skipped().empty()) {
    const auto reason = std::find(kSkipReasons.begin(), kSkipReasons.end() - 1, row.skipped());
    AddCount(cell, kSkipped, row.count(), reason - kSkipReasons.begin());
  }
  const std::string& result = row.result();
  if (result == "hit" || (result == "peer_hit" && in_own_pop)) {
    AddCount(cell, kEdgeHits, row.count());
  } else if (result == "peer_hit" || result == "peer_unknown" || result == "miss") {
    AddCount(cell, kEdgeMisses, row.count());
    AddTiming(row, kMissTiming, cell);
    if (result == "peer_hit") AddCount(cell, kTierHits, row.count());
    if (result == "peer_unknown") AddCount(cell, kUnknownOutcomes, row.count());
  }
}

void AddFetchRow(const ReportedRow& row, bool in_own_pop, stored::TrafficCell& cell) {
  const std::string& result = row.result();
  if (result == "failed" || result == "unreachable") AddCount(cell, kFailedFetches, row.count());
  if (!row.pop().empty()) {
    if (!in_own_pop) AddCount(cell, kBytesBetweenPops, row.bytes());
    return;
  }
  if (result == "answered" || result == "failed") AddCount(cell, kOriginFetches, row.count());
  if (result == "answered") AddTiming(row, kOriginTiming, cell);
  AddCount(cell, kOriginBytes, row.bytes());
}

void AddTimings(const v1::ReportTrafficRequest& report, stored::TrafficBatch& batch) {
  for (const v1::ReportTrafficRequest::Timing& timing : report.timings()) {
    if (batch.timings_size() == kMostTimingsInBatch) return;
    if (!(timing.first_byte_ms() >= 0 && timing.first_byte_ms() <= kMaxProbeMs)) continue;
    stored::TrafficBatch::Timing& added = *batch.add_timings();
    added.set_hostname(timing.hostname());
    added.set_ip(timing.ip());
    added.set_url(timing.url());
    added.set_first_byte_ms(timing.first_byte_ms());
  }
}

// Returns the name of each PoP by its DNS label.
absl::flat_hash_map<std::string, std::string> PopsByLabel(const Inventory& pops) {
  absl::flat_hash_map<std::string, std::string> names;
  for (size_t i = 0; i < pops.size(); ++i) {
    const std::string& name = pops[static_cast<PopId>(i)].name;
    names[DnsLabel(name)] = name;
  }
  return names;
}

std::optional<v1::TrafficFigures::Latency> LatencyOf(const stored::TrafficCell& cell,
                                                     TrafficCounter timing) {
  const auto in_range = [&](size_t i) { return static_cast<double>(CountOf(cell, timing, 1 + i)); };
  double count = 0;
  for (size_t i = 0; i <= kFirstByteBoundsMs.size(); ++i) count += in_range(i);
  if (count == 0) return std::nullopt;
  const auto percentile = [&](double share) -> double {
    double rank = share * count;
    for (size_t i = 0; i < kFirstByteBoundsMs.size(); rank -= in_range(i++)) {
      const int low = i == 0 ? 0 : kFirstByteBoundsMs[i - 1];
      if (rank <= in_range(i)) return low + (kFirstByteBoundsMs[i] - low) * rank / in_range(i);
    }
    return kFirstByteBoundsMs.back();
  };
  v1::TrafficFigures::Latency latency;
  latency.set_count(count);
  latency.set_mean_ms(static_cast<double>(CountOf(cell, timing)) / count);
  latency.set_p50_ms(percentile(0.5));
  latency.set_p90_ms(percentile(0.9));
  latency.set_p99_ms(percentile(0.99));
  return latency;
}

}  // namespace

uint64_t CountOf(const stored::TrafficCell& cell, TrafficCounter counter, size_t offset) {
  const auto index = static_cast<int>(static_cast<size_t>(counter) + offset);
  return index < cell.counters_size() ? cell.counters(index) : 0;
}

void AddCount(stored::TrafficCell& cell, TrafficCounter counter, uint64_t amount, size_t offset) {
  if (amount == 0) return;
  const auto index = static_cast<int>(static_cast<size_t>(counter) + offset);
  if (index >= cell.counters_size()) cell.mutable_counters()->Resize(index + 1, 0);
  cell.set_counters(index, SaturatingSum(cell.counters(index), amount));
}

void AddCounters(const stored::TrafficCell& cell, stored::TrafficCell& sum) {
  if (sum.counters_size() < cell.counters_size())
    sum.mutable_counters()->Resize(cell.counters_size(), 0);
  for (int i = 0; i < cell.counters_size(); ++i)
    sum.set_counters(i, SaturatingSum(sum.counters(i), cell.counters(i)));
}

CheckedBatch CheckBatch(const v1::ReportTrafficRequest& report, const Node& node, const Plan& plan,
                        absl::Time now) {
  CheckedBatch checked;
  checked.batch.set_time(absl::ToUnixMicros(now - absl::Seconds(report.age_seconds())));
  checked.batch.set_received(absl::ToUnixMicros(now));
  checked.batch.set_pop(node.pop);
  const std::string own_label = DnsLabel(node.pop);
  const auto pop_names = PopsByLabel(plan.pops());
  absl::flat_hash_map<const NamedOrigin*, stored::TrafficCell*> cells;
  for (const ReportedRow& row : report.rows()) {
    if (!IsPossible(row)) {
      ++checked.dropped_rows;
      continue;
    }
    // A peer's request is left out, since the PoP of its client has counted the outcome.
    if (row.event() != "client" && row.event() != "fetch" && row.event() != "hub") continue;
    const NamedOrigin* origin = row.hostname().empty()
                                    ? nullptr
                                    : plan.overrides().origins.Find({.hostname = row.hostname()});
    stored::TrafficCell*& cell = cells[origin];
    if (cell == nullptr) {
      cell = checked.batch.add_cells();
      if (origin != nullptr) {
        cell->set_zone(FoldCase(origin->registration.zone.name()));
        cell->set_hostname(origin->registration.hostname);
        cell->set_on_parents(!plan.deployment().cutover.Enables(origin->id(), node.pop));
      }
    }
    const bool in_own_pop = row.pop() == own_label;
    if (row.event() == "client") {
      AddClientRow(row, in_own_pop, *cell);
      continue;
    }
    if (row.event() == "hub") {
      AddCount(*cell, kHubRequests, row.count());
      if (row.result() == "hit") AddCount(*cell, kHubHits, row.count());
      continue;
    }
    AddFetchRow(row, in_own_pop, *cell);
    if (const auto peer = pop_names.find(row.pop()); peer != pop_names.end() && !in_own_pop)
      (*checked.batch.mutable_bytes_from())[peer->second] += row.bytes();
  }
  AddTimings(report, checked.batch);
  return checked;
}

v1::TrafficFigures FiguresOf(const stored::TrafficCell& cell, bool all_pops) {
  const auto count = [&](TrafficCounter counter, size_t offset = 0) {
    return static_cast<double>(CountOf(cell, counter, offset));
  };
  v1::TrafficFigures figures;
  figures.set_requests(count(kRequests));
  figures.set_edge_hits(count(kEdgeHits));
  figures.set_tier_hits(count(kTierHits));
  figures.set_edge_misses(count(kEdgeMisses));
  figures.set_unknown_outcomes(count(kUnknownOutcomes));
  figures.set_origin_fetches(count(kOriginFetches));
  if (const double requests = count(kRequests); requests > 0) {
    figures.set_edge_hit_ratio(count(kEdgeHits) / requests);
    figures.set_hit_ratio((count(kEdgeHits) + count(kTierHits)) / requests);
    if (all_pops) figures.set_origin_offload(std::max(0.0, 1 - count(kOriginFetches) / requests));
  }
  if (const double known = count(kEdgeMisses) - count(kUnknownOutcomes); known > 0)
    figures.set_tier_hit_ratio(count(kTierHits) / known);
  if (const auto latency = LatencyOf(cell, kMissTiming)) *figures.mutable_miss_latency() = *latency;
  if (const auto latency = LatencyOf(cell, kOriginTiming))
    *figures.mutable_origin_latency() = *latency;
  figures.set_client_bytes(count(kClientBytes));
  figures.set_origin_bytes(count(kOriginBytes));
  figures.set_bytes_between_pops(count(kBytesBetweenPops));
  figures.set_errors(count(kErrors));
  figures.set_failed_fetches(count(kFailedFetches));
  figures.set_fallbacks(count(kFallbacks));
  figures.set_hub_requests(count(kHubRequests));
  figures.set_hub_hits(count(kHubHits));
  for (size_t i = 0; i < kSkipReasons.size(); ++i) {
    if (count(kSkipped, i) > 0) (*figures.mutable_skipped())[kSkipReasons[i]] = count(kSkipped, i);
  }
  return figures;
}

}  // namespace uptier
