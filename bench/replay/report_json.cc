#include <cmath>
#include <optional>
#include <string>

#include "base/format/json_writer.h"
#include "bench/replay/report_tables.h"

namespace uptier::replay {
namespace {

void WriteFigure(string_view key, std::optional<double> value, JsonWriter& json) {
  json.Key(key);
  value ? json.Value(std::round(*value * 1e4) / 1e4) : json.Null();
}

void WriteScore(const Score& score, JsonWriter& json) {
  json.Field("strategy", score.strategy);
  json.Field("scored", score.regret_ms.count);
  WriteFigure("regret_mean_ms", score.regret_ms.value(), json);
  WriteFigure("regret_p95_ms", score.RegretAtQuantile(0.95), json);
  json.Field("moves", std::llround(score.moves.total));
  WriteFigure("moves_per_round", score.moves.value(), json);
  WriteFigure("detours", score.detours.value(), json);
  WriteFigure("anycast_placed", score.hidden_placed.value(), json);
  WriteFigure("anycast_regret_ms", score.hidden_regret_ms.value(), json);
  json.Object("simulated", [&] {
    json.Field("requests", score.requests);
    json.Field("origin_fetches", score.origin_fetches);
    WriteFigure("miss_ms", score.miss_ms.value(), json);
  });
}

void WriteSteering(const SteeringScore& score, JsonWriter& json) {
  json.Field("with", score.caches.strategy);
  json.Field("origin_fetches", score.caches.origin_fetches);
  WriteFigure("miss_ms", score.caches.miss_ms.value(), json);
  json.Field("copies", score.copies);
  json.Field("hub_requests", score.at_hubs.requests);
  json.Field("hub_hits", score.at_hubs.hits);
}

void WriteDetection(const Detection& detection, JsonWriter& json) {
  json.Field("rule", detection.rule);
  json.Field("anycast", detection.anycast);
  json.Field("found", detection.found);
  json.Field("unicast", detection.unicast);
  json.Field("false_alarms", detection.false_alarms);
}

void WriteMove(const Move& move, JsonWriter& json) {
  json.Field("origin", move.region.empty() ? move.origin.ToString() : "");
  json.Field("region", move.region);
  for (const auto& [key, tiers] : {std::pair("from", &move.from), {"to", &move.to}}) {
    json.Object(key, [&, named = tiers] {
      json.Field("primary", named->primary);
      json.Field("fallback", named->fallback);
      json.List("spread", named->spread);
    });
  }
}

void WriteEach(string_view key, const auto& items, auto write, JsonWriter& json) {
  json.Array(key, [&] {
    for (const auto& item : items) json.Object([&] { write(item, json); });
  });
}

}  // namespace

std::string ReportJson(const Report& report) {
  JsonWriter json;
  json.Object([&] {
    json.Field("rounds", report.rounds.size());
    json.Field("pops", report.pops);
    json.Field("origins", report.origins);
    json.Field("scored_against", report.scored_against);
    json.Field("seed", report.workload.seed);
    WriteEach("strategies", report.scores, WriteScore, json);
    json.Field("demand", report.has_recorded_demand ? "recorded" : "synthetic");
    WriteEach("steering", report.steering, WriteSteering, json);
    WriteEach("detection", report.detections, WriteDetection, json);
    json.Object("sites", [&] {
      json.Field("labelled", report.instances.labelled);
      json.Field("counted", report.instances.counted);
      json.Field("overcounted_origins", report.instances.overcounted_origins);
    });
    if (report.differences) WriteEach("would_move", *report.differences, WriteMove, json);
  });
  return json.text();
}

}  // namespace uptier::replay
