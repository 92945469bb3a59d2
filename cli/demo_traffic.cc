#include "cli/demo_traffic.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "service/traffic/counts.h"
#include "service/traffic/resolution.h"
#include "service/traffic/summary.h"
#include "store/history.h"
#include "store/store.h"
#include "store/traffic_journal.h"

namespace uptier {
namespace {

struct DemoSite {
  const char* zone;
  const char* hostname;
  double requests_per_second;  // At one edge.
  double edge_hit_ratio;
};

struct DemoEdge {
  const char* pop;
  double peak_hour;  // In UTC.
  double miss_ms;
};

constexpr DemoSite kDemoSites[] = {{"shop", "www.shop.example", 40, 0.78},
                                   {"shop", "api.shop.example", 12, 0.55},
                                   {"blog", "www.blog.example", 15, 0.74},
                                   {"blog", "images.blog.example", 25, 0.86}};
constexpr DemoEdge kDemoEdges[] = {
    {"FRA", 18, 170}, {"IAD", 22, 220}, {"LHR", 19, 180}, {"NRT", 11, 85}, {"SYD", 10, 110}};
constexpr char kDemoUpperTier[] = "SIN";
constexpr string_view kCutOverZone = "shop";
constexpr double kDemoObjectBytes = 42'000;

void AddDemoTiming(stored::TrafficCell& cell, TrafficCounter timing, double count, double ms) {
  for (const auto& [share, factor] : {std::pair(0.3, 0.5), {0.55, 1.0}, {0.15, 2.0}}) {
    const auto range = std::ranges::lower_bound(kFirstByteBoundsMs, ms * factor, std::less());
    AddCount(cell, timing, std::llround(count * share), 1 + (range - kFirstByteBoundsMs.begin()));
    AddCount(cell, timing, std::llround(count * share * ms * factor));
  }
}

// Adds the reports of one edge and of its upper tier for one site, over `length` from `time`.
void AddDemoReports(const DemoSite& site, const DemoEdge& edge, absl::Time time,
                    absl::Duration length, bool enabled, stored::TrafficJournalEntry& entry) {
  using enum TrafficCounter;
  const double hours = absl::ToDoubleHours(time - absl::UnixEpoch());
  const double daily = 1 + 0.6 * std::cos((hours - edge.peak_hour) * std::numbers::pi / 12);
  const double ripple = 1 + 0.06 * std::sin(hours * 17 + edge.peak_hour);
  const double requests = site.requests_per_second * absl::ToDoubleSeconds(length) * daily;
  const double misses = requests * (1 - site.edge_hit_ratio) * ripple;
  const double tier_hits = misses * (enabled ? 0.62 : 0.35);
  const auto add_batch = [&](const char* pop) -> stored::TrafficBatch& {
    stored::TrafficBatch& batch = *entry.add_batches();
    batch.set_time(absl::ToUnixMicros(time));
    batch.set_pop(pop);
    stored::TrafficCell& cell = *batch.add_cells();
    cell.set_zone(site.zone);
    cell.set_hostname(site.hostname);
    cell.set_on_parents(!enabled);
    return batch;
  };
  stored::TrafficBatch& at_edge = add_batch(edge.pop);
  (*at_edge.mutable_bytes_from())[kDemoUpperTier] = std::llround(misses * kDemoObjectBytes);
  for (const auto& [counter, count] : {std::pair(kRequests, requests),
                                       {kEdgeHits, requests - misses},
                                       {kEdgeMisses, misses},
                                       {kTierHits, tier_hits},
                                       {kErrors, requests / 5000},
                                       {kClientBytes, requests * kDemoObjectBytes},
                                       {kBytesBetweenPops, misses * kDemoObjectBytes}})
    AddCount(*at_edge.mutable_cells(0), counter, std::llround(count));
  AddDemoTiming(*at_edge.mutable_cells(0), kMissTiming, misses,
                edge.miss_ms * ripple * (enabled ? 1 : 1.6));

  stored::TrafficCell& at_tier = *add_batch(kDemoUpperTier).mutable_cells(0);
  AddCount(at_tier, kOriginFetches, std::llround(misses - tier_hits));
  AddCount(at_tier, kOriginBytes, std::llround((misses - tier_hits) * kDemoObjectBytes));
  AddDemoTiming(at_tier, kOriginTiming, misses - tier_hits, enabled ? 25 : 140);
}

}  // namespace

absl::Status AddDemoTraffic(Database& db, absl::Time now) {
  const auto& [minutes, hours, days] = kTrafficResolutions;
  const absl::Time cut_over = hours.BucketAt(now - absl::Hours(9)).start;
  const absl::Time first_minute = hours.BucketAt(now - minutes.kept).start;
  stored::TrafficJournalEntry entry;
  for (absl::Time time = days.BucketAt(now - 7 * days.step).start; time <= now;) {
    const absl::Duration length = time < first_minute ? hours.step : minutes.step;
    for (const DemoSite& site : kDemoSites) {
      const bool enabled = site.zone == kCutOverZone && time >= cut_over;
      for (const DemoEdge& edge : kDemoEdges)
        AddDemoReports(site, edge, time, length, enabled, entry);
    }
    time += length;
  }
  RETURN_IF_ERROR(AppendToJournal(db, entry.SerializeAsString()));
  RETURN_IF_ERROR(AddAudit(db, {.time = cut_over,
                                .actor = "demo",
                                .action = "cutover.enable",
                                .detail = absl::StrCat("zone ", kCutOverZone)}));
  const MoveEntry move = {.time = cut_over,
                          .version = 1,
                          .zone = kDemoSites[0].zone,
                          .ip = kDemoSites[0].hostname,
                          .from = "IAD, then ORD",
                          .to = "SIN, then HKG",
                          .reason = "synthetic cut-over; made up for the demo's traffic"};
  RETURN_IF_ERROR(AddMoves(db, {move}));
  return SetMeta(db, kSyntheticTrafficKey, "1");
}

}  // namespace uptier
