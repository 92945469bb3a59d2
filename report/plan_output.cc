#include "report/plan_output.h"

#include "absl/strings/str_join.h"
#include "base/parallel.h"
#include "base/text.h"
#include "engine/plan/route.h"
#include "report/caveats.h"
#include "report/json_lines.h"
#include "report/phrases.h"
#include "report/plan_json.h"

namespace uptier {
namespace {

constexpr size_t kMostSuspectsShown = 20;

// Enough to be worth a thread, and few enough to stay in its processor's cache.
constexpr size_t kDecisionsPerProcessor = 8192;

class PlanPrinter {
 public:
  PlanPrinter(const Plan& plan, PopId edge, std::ostream& out, CaveatCollector& caveats)
      : plan_(plan), edge_(edge), out_(out), caveats_(caveats), in_use_(plan.catalogue().size()) {}

  void PrintJson() {
    out_ << "{\"origins\": ";
    JsonLines origins(out_);
    ForEachDecision([&](const Decision& decision) {
      origins.Add([&](JsonWriter& json) { WriteOriginFields(decision, plan_, edge_, json); });
    });
    origins.Finish();

    out_ << ",\n\"regions\": ";
    JsonLines regions(out_);
    for (RegionId region = 0; region < plan_.catalogue().size(); ++region) {
      regions.Add([&](JsonWriter& json) { WriteRegionFields(region, plan_, edge_, json); });
    }
    regions.Finish();

    JsonWriter suspects;
    suspects.Array([&] {
      for (const string_view name : SuspectNames()) suspects.Value(name);
    });
    out_ << ",\n\"suspect_pops\": " << suspects.text() << "}\n";
  }

  void PrintOrigins(Format format) {
    Table table(out_, format,
                WithTierTitles({"zone", "ip", "anycast", "sites", "region", "basis"}));
    const auto write_row = [&](const Decision& decision, const auto& write) {
      WriteRow({decision.origin.zone.name(), decision.origin.name(), Name(decision.anycast.verdict),
                absl::StrCat(decision.anycast.instances), plan_.catalogue().NameOf(decision.region),
                Name(decision.basis)},
               decision.tiers, write);
    };
    if (format == Format::kCsv) {
      ForEachDecision(
          [&](const Decision& decision, std::string& text) {
            write_row(decision, [&](const auto& cells) { AppendCsvLine(cells, text); });
          },
          [](const Decision&) {});
    } else {
      ForEachDecision([&](const Decision& decision) {
        write_row(decision, [&](const auto& cells) { table.Add(cells); });
      });
    }
    table.Finish();
  }

  // Most of the catalogue is of no interest to any one fleet, so a table shows only what is in use.
  void PrintRegionsInUse() {
    const auto shown = static_cast<size_t>(std::count(in_use_.begin(), in_use_.end(), true));
    if (shown == 0) return;
    out_ << '\n';
    Table table(out_, Format::kTable, WithTierTitles({"region", "basis", "ballots"}));
    for (RegionId region = 0; region < plan_.catalogue().size(); ++region) {
      if (!in_use_[region]) continue;
      const RegionDecision decision = plan_.ForRegion(region, edge_);
      WriteRow({plan_.catalogue().NameOf(region), Name(decision.basis),
                absl::StrCat(plan_.vote(region).ballots)},
               decision.tiers, [&](const auto& cells) { table.Add(cells); });
    }
    table.Finish();
    out_ << "--format json also lists the " << Count(in_use_.size() - shown, "region")
         << " with no origin.\n";
  }

  void PrintSuspects() {
    if (const std::vector<string_view> names = SuspectNames(); !names.empty()) {
      out_ << "\nPoPs with suspect locations: " << SomeOf(names, kMostSuspectsShown) << '\n';
    }
  }

 private:
  // Calls `format` on each origin's decision, on any thread, and prints the text that it appends.
  // Then calls `visit` on each decision, in order.
  void ForEachDecision(const auto& format, const auto& visit) {
    const std::vector<OriginId> origins = plan_.Origins();
    std::vector<Decision> batch;
    for (size_t done = 0; done < origins.size(); done += batch.size()) {
      batch.resize(std::min(kDecisionsPerProcessor * Processors(), origins.size() - done));
      const auto decide = [&](size_t first, size_t end) {
        std::string text;
        for (size_t i = first; i < end; ++i) {
          batch[i] = plan_.DecideAt(edge_, origins[done + i]);
          format(batch[i], text);
        }
        return text;
      };
      for (const std::string& text : MapSlices(batch.size(), decide)) out_ << text;
      for (const Decision& decision : batch) {
        caveats_.Observe(decision);
        if (decision.region != kNoRegion) in_use_[decision.region] = true;
        visit(decision);
      }
    }
  }

  void ForEachDecision(const auto& visit) {
    ForEachDecision([](const Decision&, std::string&) {}, visit);
  }

  std::vector<string_view> WithTierTitles(std::vector<string_view> titles) const {
    titles.insert(titles.end(), {"primary", "fallback", "spread"});
    if (edge_ != kNoPop) titles.emplace_back("route");
    return titles;
  }

  void WriteRow(std::initializer_list<string_view> first_cells, const UpperTiers& tiers,
                absl::FunctionRef<void(const std::vector<string_view>&)> write) const {
    const Inventory& pops = plan_.pops();
    const Route route = RouteFrom(edge_, tiers, plan_.measurements());
    const std::string spread = absl::StrJoin(Names(tiers.spread, pops), " ");
    const std::string hops = edge_ == kNoPop ? "" : absl::StrJoin(HopNames(route, pops), " ");
    thread_local std::vector<string_view> cells;
    cells = first_cells;
    cells.insert(cells.end(), {pops.NameOf(route.primary), pops.NameOf(route.fallback), spread});
    if (edge_ != kNoPop) cells.emplace_back(hops);
    write(cells);
  }

  std::vector<string_view> SuspectNames() const {
    std::vector<string_view> names;
    for (const Suspect& suspect : plan_.measurements().vetting().suspects) {
      names.push_back(plan_.pops().NameOf(suspect.pop));
    }
    return names;
  }

  const Plan& plan_;
  const PopId edge_;
  std::ostream& out_;
  CaveatCollector& caveats_;
  std::vector<bool> in_use_;  // For each region, whether an origin printed so far is in it.
};

}  // namespace

void PrintPlan(const Plan& plan, PopId edge, Format format, std::ostream& out, Warnings& warnings) {
  CaveatCollector caveats(plan.For(edge), warnings);
  PlanPrinter printer(plan.For(edge), edge, out, caveats);
  if (format == Format::kJson) {
    printer.PrintJson();
  } else {
    printer.PrintOrigins(format);
  }
  if (format == Format::kTable) {
    printer.PrintRegionsInUse();
    printer.PrintSuspects();
  }
  caveats.Finish();
}

}  // namespace uptier
