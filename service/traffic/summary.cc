#include "service/traffic/summary.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "engine/plan/plan.h"
#include "proto/convert/convert.h"
#include "service/traffic/counts.h"
#include "service/traffic/resolution.h"
#include "store/history.h"
#include "store/store.h"
#include "store/traffic_journal.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier {
namespace {

using Summary = v1::GetTrafficResponse;

constexpr size_t kMostLinks = 100;
constexpr absl::Duration kReportingWithin = absl::Minutes(1);

// The selected cells of some roll-ups, summed in each of the ways that a response needs.
struct Sums {
  stored::TrafficCell total;
  stored::TrafficCell enabled;
  stored::TrafficCell on_parents;
  std::map<absl::Time, stored::TrafficCell> by_start;  // Has each bucket with a roll-up.
  std::map<std::string, stored::TrafficCell> by_pop;
  std::map<std::pair<std::string, std::string>, double> link_bytes;  // By sender and receiver.
};

absl::StatusOr<Sums> ReadSums(Database& db, const TrafficQuery& query, const TrafficBucket& first) {
  Sums sums;
  const std::string pop = FoldCase(query.pop);
  const auto selected = [&](const std::string& name) {
    return pop.empty() || FoldCase(name) == pop;
  };
  stored::TrafficRollUp roll_up;
  const auto add = [&](absl::Time start, const std::string& data) {
    if (!roll_up.ParseFromString(data)) return;
    stored::TrafficCell& in_bucket = sums.by_start[start];
    for (const stored::TrafficCell& cell : roll_up.cells()) {
      const bool own = selected(cell.pop());
      for (const auto& [peer, bytes] : cell.bytes_from()) {
        if (bytes > 0 && (own || selected(peer)))
          sums.link_bytes[{peer, cell.pop()}] += static_cast<double>(bytes);
      }
      if (!own) continue;
      for (stored::TrafficCell* sum : {&sums.total, &in_bucket, &sums.by_pop[cell.pop()],
                                       cell.on_parents() ? &sums.on_parents : &sums.enabled})
        AddCounters(cell, *sum);
    }
  };
  RETURN_IF_ERROR(VisitRollUps(db, first, query.scope, add));
  return sums;
}

absl::Status AddSeries(Database& db, const TrafficQuery& query, const TrafficBucket& first,
                       Sums& sums, Summary& response) {
  ASSIGN_OR_RETURN(const std::set<absl::Time> reported, ListReportedBuckets(db, first));
  ASSIGN_OR_RETURN(const std::set<absl::Time> overflows,
                   ListOverflows(db, first, query.scope.level()));
  uint32_t not_kept = 0;
  for (absl::Time start = first.start; start <= query.now; start += first.step) {
    Summary::Point& point = *response.add_series();
    *point.mutable_time() = ToProto(start);
    const bool has_roll_up = sums.by_start.contains(start);
    if (!has_roll_up && overflows.contains(start)) {
      ++not_kept;
    } else if (has_roll_up || reported.contains(start)) {
      *point.mutable_figures() = FiguresOf(sums.by_start[start], query.pop.empty());
    }
  }
  response.mutable_coverage()->set_steps_not_kept(not_kept);
  return absl::OkStatus();
}

void AddLinks(const Sums& sums, Summary& response) {
  std::vector<std::pair<std::pair<std::string, std::string>, double>> links(sums.link_bytes.begin(),
                                                                            sums.link_bytes.end());
  std::ranges::stable_sort(links, std::greater(), [](const auto& link) { return link.second; });
  links.resize(std::min(links.size(), kMostLinks));
  for (const auto& [ends, bytes] : links) {
    Summary::Link& link = *response.add_links();
    link.set_from(ends.first);
    link.set_to(ends.second);
    link.set_bytes(bytes);
  }
}

absl::Status AddCoverage(Database& db, const TrafficQuery& query, absl::Time since,
                         const Nodes& nodes, Summary::Coverage& coverage) {
  ASSIGN_OR_RETURN(const auto last_reports, LastTrafficReports(db));
  for (const auto& [name, node] : nodes) {
    if (!query.pop.empty() && node.pop != query.pop) continue;
    coverage.set_nodes_enrolled(coverage.nodes_enrolled() + 1);
    const auto last = last_reports.find(name);
    if (last == last_reports.end() || last->second < since) continue;
    coverage.set_nodes_reported(coverage.nodes_reported() + 1);
    if (last->second >= query.now - kReportingWithin)
      coverage.set_nodes_reporting(coverage.nodes_reporting() + 1);
  }
  return absl::OkStatus();
}

// Returns whether a change of the cut-over names anything but other zones and other PoPs. The audit
// log describes one as in "10% of hostnames, zone shop, PoP SYD".
bool Concerns(const AuditEntry& change, const TrafficQuery& query) {
  const auto names_other = [](string_view part, string_view prefix, const std::string& own) {
    return !own.empty() && absl::ConsumePrefix(&part, prefix) && FoldCase(part) != FoldCase(own);
  };
  const std::vector<string_view> parts = absl::StrSplit(change.detail, ", ");
  return std::ranges::any_of(parts, [&](string_view part) {
    return !names_other(part, "zone ", query.scope.zone) && !names_other(part, "PoP ", query.pop);
  });
}

// The comparison has a resolution of its own, so that a recent change in a long period has minutes.
absl::Status CompareAround(Database& db, const TrafficQuery& query, absl::Time changed,
                           Summary::Cutover& cutover) {
  const absl::Time earliest = changed - (query.now - changed) - kTrafficResolutions.front().step;
  const TrafficResolution& resolution = FinestResolutionWith(earliest, query.now);
  const absl::Time middle = resolution.BucketAt(changed).start;
  const absl::Duration length =
      std::max(resolution.BucketAt(query.now).start - middle, resolution.step);
  ASSIGN_OR_RETURN(const Sums sums, ReadSums(db, query, {resolution.step, middle - length}));
  stored::TrafficCell before;
  stored::TrafficCell after;
  for (const auto& [start, cell] : sums.by_start) {
    if (start != middle) AddCounters(cell, start < middle ? before : after);
  }
  *cutover.mutable_changed() = ToProto(changed);
  *cutover.mutable_before() = FiguresOf(before, query.pop.empty());
  *cutover.mutable_after() = FiguresOf(after, query.pop.empty());
  return absl::OkStatus();
}

absl::Status AddCutover(Database& db, const TrafficQuery& query, absl::Time since,
                        const Cutover& state, const Sums& sums, Summary& response) {
  ASSIGN_OR_RETURN(const std::vector<AuditEntry> changes, ListCutoverAudit(db, since));
  const auto change = std::ranges::find_if(
      changes, [&](const AuditEntry& entry) { return Concerns(entry, query); });
  if (change == changes.end() && sums.on_parents.counters().empty()) return absl::OkStatus();
  // Where PoPs are enabled one by one, an upper tier in one part fetches for edges in the other.
  const bool all_pops = query.pop.empty() && state.pops.empty();
  Summary::Cutover& cutover = *response.mutable_cutover();
  *cutover.mutable_enabled() = FiguresOf(sums.enabled, all_pops);
  *cutover.mutable_rest() = FiguresOf(sums.on_parents, all_pops);
  return change == changes.end() ? absl::OkStatus()
                                 : CompareAround(db, query, change->time, cutover);
}

}  // namespace

absl::Status SummarizeTraffic(Database& db, const TrafficQuery& query, const Plan& plan,
                              Summary& response) {
  const TrafficResolution& resolution = FinestResolutionWith(query.since, query.now);
  const TrafficBucket first =
      resolution.BucketAt(std::max(query.since, query.now - resolution.kept));
  ASSIGN_OR_RETURN(Sums sums, ReadSums(db, query, first));
  const v1::TrafficFigures& total = *response.mutable_total() =
      FiguresOf(sums.total, query.pop.empty());
  response.set_requests(total.requests());
  response.set_edge_hits(total.edge_hits());
  response.set_tier_hits(total.tier_hits());
  response.set_origin_fetches(total.origin_fetches());
  *response.mutable_since() = ToProto(first.start);
  *response.mutable_until() = ToProto(query.now);
  response.set_step_seconds(absl::ToInt64Seconds(first.step));
  for (const auto& [name, cell] : sums.by_pop) {
    Summary::Pop& pop = *response.add_pops();
    pop.set_pop(name);
    *pop.mutable_figures() = FiguresOf(cell, /*all_pops=*/false);
  }
  AddLinks(sums, response);
  RETURN_IF_ERROR(AddSeries(db, query, first, sums, response));
  RETURN_IF_ERROR(
      AddCoverage(db, query, first.start, plan.deployment().nodes, *response.mutable_coverage()));
  ASSIGN_OR_RETURN(const std::string synthetic, GetMeta(db, kSyntheticTrafficKey));
  response.set_synthetic(!synthetic.empty());
  return AddCutover(db, query, first.start, plan.deployment().cutover, sums, response);
}

}  // namespace uptier
