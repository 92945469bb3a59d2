// `uptier traffic`: what the caches have counted.

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "proto/convert/convert.h"
#include "report/phrases.h"
#include "report/table.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier {
namespace {

using TrafficReport = v1::GetTrafficResponse;

std::string CountText(double count) {
  return WithCommas(static_cast<int64_t>(std::min(count, 9e18)));
}

std::string ShareText(bool known, double share) {
  return known ? absl::StrFormat("%.1f%%", share * 100) : "-";
}

std::string BytesText(double bytes) {
  constexpr const char* kUnits[] = {"B", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < std::size(kUnits); ++unit) bytes /= 1000;
  return absl::StrFormat("%.*f %s", unit == 0 ? 0 : 1, bytes, kUnits[unit]);
}

std::string TimeText(const google::protobuf::Timestamp& time) {
  return FormatTimestamp(FromProto(time));
}

void PrintTrafficTotals(const v1::TrafficFigures& total) {
  const auto line = [](string_view name, const auto&... text) {
    std::cout << absl::StrFormat("%-20s%s\n", name, absl::StrCat(text...));
  };
  const auto latency_line = [&](string_view name, const v1::TrafficFigures::Latency& latency) {
    if (latency.count() == 0) return;
    line(name, "mean ", Ms(latency.mean_ms()), ", median ", Ms(latency.p50_ms()), ", p90 ",
         Ms(latency.p90_ms()), ", p99 ", Ms(latency.p99_ms()));
  };
  const auto share_of = [](bool known, double share, string_view whole) {
    return known ? absl::StrCat(" (", ShareText(known, share), " of ", whole, ")") : "";
  };
  line("Requests", CountText(total.requests()));
  line("Edge hits", CountText(total.edge_hits()),
       share_of(total.has_edge_hit_ratio(), total.edge_hit_ratio(), "requests"));
  line("Upper-tier hits", CountText(total.tier_hits()),
       share_of(total.has_tier_hit_ratio(), total.tier_hit_ratio(), "edge misses"));
  if (total.unknown_outcomes() > 0)
    line("Outcome unknown", CountText(total.unknown_outcomes()), " (from peers with no module)");
  if (total.hub_requests() > 0) {
    line("Hub hits", CountText(total.hub_hits()),
         share_of(true, total.hub_hits() / total.hub_requests(), "their requests"));
  }
  line("Origin fetches", CountText(total.origin_fetches()));
  if (total.has_origin_offload()) line("Origin offload", ShareText(true, total.origin_offload()));
  latency_line("Miss latency", total.miss_latency());
  latency_line("Origin latency", total.origin_latency());
  line("Bytes", BytesText(total.client_bytes()), " to clients, ",
       BytesText(total.bytes_between_pops()), " between PoPs, ", BytesText(total.origin_bytes()),
       " from origins");
  line("Errors", CountText(total.errors()));
  line("Failed fetches", CountText(total.failed_fetches()));
  line("Fallbacks", CountText(total.fallbacks()));
  std::vector<std::string> skipped;
  for (const auto& [reason, count] :
       std::map<std::string, double>(total.skipped().begin(), total.skipped().end()))
    skipped.push_back(absl::StrCat(reason, " ", CountText(count)));
  if (!skipped.empty()) line("Skipped the tiers", absl::StrJoin(skipped, ", "));
}

using NamedFigures = std::vector<std::pair<std::string, const v1::TrafficFigures*>>;

void PrintFiguresTable(string_view title, const NamedFigures& rows) {
  std::cout << '\n';
  Table table(std::cout, Format::kTable,
              {title, "requests", "edge_hit_ratio", "tier_hit_ratio", "origin_fetches", "offload",
               "mean_miss", "errors"});
  for (const auto& [name, figures] : rows) {
    table.Add({name, CountText(figures->requests()),
               ShareText(figures->has_edge_hit_ratio(), figures->edge_hit_ratio()),
               ShareText(figures->has_tier_hit_ratio(), figures->tier_hit_ratio()),
               CountText(figures->origin_fetches()),
               ShareText(figures->has_origin_offload(), figures->origin_offload()),
               figures->has_miss_latency() ? Ms(figures->miss_latency().mean_ms()) : "-",
               CountText(figures->errors())});
  }
  table.Finish();
}

void PrintCutoverTraffic(const TrafficReport::Cutover& cutover) {
  NamedFigures rows = {{"enabled", &cutover.enabled()}, {"the rest", &cutover.rest()}};
  if (cutover.has_changed())
    rows.insert(rows.end(), {{"before", &cutover.before()}, {"after", &cutover.after()}});
  PrintFiguresTable("cutover", rows);
  if (cutover.has_changed())
    std::cout << "The cut-over last changed at " << TimeText(cutover.changed()) << ".\n";
}

void PrintTrafficReport(const TrafficReport& report) {
  constexpr int kChangesShown = 10;
  const TrafficReport::Coverage& coverage = report.coverage();
  std::cout << (report.synthetic() ? "Synthetic traffic" : "Traffic") << " from "
            << TimeText(report.since()) << " to " << TimeText(report.until()) << ".\n"
            << "It covers " << coverage.nodes_reported() << " of "
            << Count(coverage.nodes_enrolled(), "node") << ", and " << coverage.nodes_reporting()
            << " reported in the last minute.\n\n";
  if (report.pops().empty()) {
    std::cout << (coverage.nodes_reported() == 0
                      ? "No traffic was counted. Only nodes with uptier's cache module count it.\n"
                      : "They counted no such traffic. `uptier origin list` has the zones and "
                        "hostnames.\n");
    return;
  }
  PrintTrafficTotals(report.total());
  NamedFigures pops;
  for (const TrafficReport::Pop& pop : report.pops()) pops.emplace_back(pop.pop(), &pop.figures());
  PrintFiguresTable("pop", pops);
  if (report.has_cutover()) PrintCutoverTraffic(report.cutover());
  if (!report.plan_changes().empty()) std::cout << "\nThe latest plan changes:\n";
  for (int i = std::max(0, report.plan_changes_size() - kChangesShown);
       i < report.plan_changes_size(); ++i) {
    const TrafficReport::PlanChange& change = report.plan_changes(i);
    std::cout << "  " << TimeText(change.time()) << "  version " << change.plan_version() << ", "
              << Count(change.moves(), "move") << ": " << change.cause() << '\n';
  }
}

void PrintTrafficSeries(const TrafficReport& report) {
  Table table(std::cout, Format::kCsv,
              {"time", "requests", "edge_hits", "tier_hits", "origin_fetches", "errors",
               "fallbacks", "client_bytes", "bytes_between_pops", "origin_bytes", "miss_mean_ms",
               "miss_p50_ms", "miss_p90_ms", "miss_p99_ms"});
  for (const TrafficReport::Point& point : report.series()) {
    const v1::TrafficFigures& figures = point.figures();
    const auto whole = [&](double count) {
      return point.has_figures() ? absl::StrFormat("%.0f", count) : "";
    };
    const auto ms = [&](double value) {
      return figures.has_miss_latency() ? absl::StrFormat("%.1f", value) : "";
    };
    const v1::TrafficFigures::Latency& miss = figures.miss_latency();
    table.Add({TimeText(point.time()), whole(figures.requests()), whole(figures.edge_hits()),
               whole(figures.tier_hits()), whole(figures.origin_fetches()), whole(figures.errors()),
               whole(figures.fallbacks()), whole(figures.client_bytes()),
               whole(figures.bytes_between_pops()), whole(figures.origin_bytes()),
               ms(miss.mean_ms()), ms(miss.p50_ms()), ms(miss.p90_ms()), ms(miss.p99_ms())});
  }
  table.Finish();
}

struct TrafficOptions : ZoneFilter {
  std::string hostname;
  std::string pop;
  std::string since;
  FormatFlag format;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"--hostname", &hostname, "NAME", "Only this registered hostname or wildcard"},
               {"--pop", &pop, "POP", "Only what this PoP's nodes counted"},
               {"--since", &since, "TIME",
                "A length, such as 90m or 7d, or a time. Default: 24h"}} +
           ZoneFilter::Flags() + format.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::GetTrafficRequest request;
    request.set_zone(zone);
    request.set_hostname(hostname);
    request.set_pop(pop);
    request.set_since(since);
    ASSIGN_OR_RETURN(const TrafficReport report, client.Call<TrafficReport>(request));
    if (format.value() == Format::kJson) std::cout << MessageToJson(report) << '\n';
    if (format.value() == Format::kCsv) PrintTrafficSeries(report);
    if (format.value() == Format::kTable) PrintTrafficReport(report);
    if (const uint32_t steps = report.coverage().steps_not_kept(); steps > 0) {
      std::cerr << "warning: traffic may be missing from " << Count(steps, "step")
                << ", whose roll-ups were full of other zones or hostnames\n";
    }
    return absl::OkStatus();
  }
};

}  // namespace

Command TrafficCommand() {
  return MakeCommand<TrafficOptions>("traffic", "Show hit ratios, origin offload and miss latency");
}

}  // namespace uptier
