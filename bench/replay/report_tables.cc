#include "bench/replay/report_tables.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/text.h"
#include "report/move_text.h"
#include "report/table.h"

namespace uptier::replay {
namespace {

std::string Figure(std::optional<double> value, int decimals) {
  return value ? absl::StrFormat("%.*f", decimals, *value) : "";
}
std::string Percent(std::optional<double> share) {
  return share ? absl::StrFormat("%.1f%%", 100 * *share) : "";
}
std::string OutOf(size_t part, size_t whole) {
  return whole == 0 ? "" : absl::StrCat(part, " of ", whole);
}

Section Choices(const Report& report) {
  Section section = {"Upper tiers",
                     {"strategy", "regret_ms", "p95_ms", "moves", "moved_a_round", "detours"}};
  for (const Score& score : report.scores) {
    section.rows.push_back({score.strategy, Figure(score.regret_ms.value(), 2),
                            Figure(score.RegretAtQuantile(0.95), 2), Figure(score.moves.total, 0),
                            Percent(score.moves.value()), Percent(score.detours.value())});
  }
  section.note = absl::StrCat(
      "Regret is the round trip from the upper tier to the origin, above the best PoP's, by ",
      report.scored_against, ".");
  return section;
}

Section Hidden(const Report& report) {
  Section section = {"Anycast origins", {"strategy", "given_one_tier", "their_regret_ms"}};
  for (const Score& score : report.scores) {
    if (score.hidden_placed.count > 0)
      section.rows.push_back({score.strategy, Percent(score.hidden_placed.value()),
                              Figure(score.hidden_regret_ms.value(), 2)});
  }
  if (report.scores.front().hidden_regret_ms.count == 0)
    section.note = "Their regret takes --costs, since a round trip to them ends at a front end.";
  return section;
}

Section Detections(const Report& report) {
  Section section = {"Anycast detection", {"rule", "found", "false_alarms"}};
  for (const Detection& d : report.detections)
    section.rows.push_back({d.rule, OutOf(d.found, d.anycast), OutOf(d.false_alarms, d.unicast)});
  if (const InstanceCount& instances = report.instances; instances.labelled > 0) {
    section.note = absl::StrCat("uptier counts ", OutOf(instances.counted, instances.labelled),
                                " anycast instances, and too many for ",
                                Count(instances.overcounted_origins, "origin"), ".");
  }
  return section;
}

Section Simulated(const Report& report) {
  Section section = {"Caches (simulated)", {"strategy", "origin_fetches", "miss_ms"}};
  for (const Score& score : report.scores) {
    section.rows.push_back({score.strategy, WithCommas(static_cast<int64_t>(score.origin_fetches)),
                            Figure(score.miss_ms.value(), 1)});
  }
  section.note =
      absl::StrCat("Simulated, not measured: ", Count(report.scores.front().requests, "request"),
                   report.has_recorded_demand
                       ? " by the recorded demand"
                       : absl::StrCat(" of a Zipf workload with seed ", report.workload.seed),
                   ".");
  return section;
}

Section Steered(const Report& report) {
  Section section = {"Warm moves and hubs (simulated)",
                     {"uptier_with", "origin_fetches", "miss_ms", "copies", "hub_hits"}};
  const auto add = [&](const std::string& name, const SteeringScore& score) {
    section.rows.push_back({name, WithCommas(static_cast<int64_t>(score.caches.origin_fetches)),
                            Figure(score.caches.miss_ms.value(), 1),
                            WithCommas(static_cast<int64_t>(score.copies)),
                            OutOf(score.at_hubs.hits, score.at_hubs.requests)});
  };
  add("neither", {report.scores.front()});
  for (const SteeringScore& score : report.steering) add(score.caches.strategy, score);
  return section;
}

Section Differences(const std::vector<Move>& moves) {
  constexpr size_t kMostShown = 50;
  Section section = {"What the second configuration would move", {"origin", "from", "to"}};
  for (const Move& move : std::span(moves).first(std::min(moves.size(), kMostShown))) {
    section.rows.push_back({move.region.empty() ? move.origin.ToString() : move.region,
                            Describe(move.from), Describe(move.to)});
  }
  section.note = absl::StrCat(Count(moves.size(), "difference"), " in the last round.",
                              moves.size() > kMostShown ? " --format json lists them all." : "");
  return section;
}

}  // namespace

std::string Summary(const Report& report) {
  return absl::StrCat(Count(report.rounds.size(), "round"), ", ", Count(report.pops, "PoP"),
                      " and ", Count(report.origins, "origin"), ".");
}

std::vector<Section> Sections(const Report& report) {
  std::vector<Section> sections = {Choices(report), Hidden(report), Detections(report),
                                   Simulated(report), Steered(report)};
  std::erase_if(sections, [](const Section& section) { return section.rows.empty(); });
  if (report.differences) sections.push_back(Differences(*report.differences));
  return sections;
}

void PrintTables(const Report& report, std::ostream& out) {
  out << Summary(report) << '\n';
  for (const Section& section : Sections(report)) {
    out << '\n' << section.title << '\n';
    Table table(out, Format::kTable, {section.header.begin(), section.header.end()});
    for (const std::vector<std::string>& row : section.rows) table.Add({row.begin(), row.end()});
    if (!section.rows.empty()) table.Finish();
    if (!section.note.empty()) out << section.note << '\n';
  }
}

}  // namespace uptier::replay
