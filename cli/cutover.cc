// `uptier cutover`: from hand-picked parents to uptier's upper tiers.

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "base/warnings.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/message_output.h"
#include "proto/convert/convert.h"
#include "report/phrases.h"
#include "service/api/caller.h"
#include "uptier/v1/fleet.pb.h"
#include "uptier/v1/overview.pb.h"

namespace uptier {
namespace {

using Preview = v1::PreviewCutoverResponse;

template <bool kEnabled>
struct CutoverSetOptions {
  std::vector<std::string> zones;
  std::vector<std::string> pops;
  std::string percent;
  bool everything = false;
  Client client;

  std::vector<Flag> Flags() {
    std::vector<Flag> flags = {{"--zone", &zones, "ZONE", "This zone, at every edge"},
                               {"--pop", &pops, "POP", "This edge, for every zone"},
                               {"--everything", &everything, "", "Every zone and edge"}};
    if (kEnabled)
      flags.push_back({"--percent", &percent, "N", "This share of the other hostnames"});
    return flags + client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::SetCutoverRequest request;
    request.set_enabled(kEnabled);
    request.set_everything(everything);
    for (const std::string& zone : zones) request.add_zones(zone);
    for (const std::string& pop : pops) request.add_pops(pop);
    if (!percent.empty()) {
      ASSIGN_OR_RETURN(const uint64_t share,
                       ParseWholeNumber("--percent", absl::StripSuffix(percent, "%")));
      request.set_percent(std::min<uint64_t>(share, UINT32_MAX));
    }
    return SendChange<v1::SetCutoverResponse>(client, request);
  }
};

struct CutoverStatusOptions : Client {
  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const auto cutover, Call<v1::GetCutoverResponse>(v1::GetCutoverRequest()));
    std::cout << "Hand-picked parents: " << Count(cutover.parent_rules(), "rule") << '\n';
    const auto print = [](string_view title, const auto& names) {
      if (!names.empty()) std::cout << title << ": " << absl::StrJoin(names, ", ") << '\n';
    };
    print("Zones turned off", cutover.disabled_zones());
    print("PoPs turned off", cutover.disabled_pops());
    print("Zones turned on", cutover.enabled_zones());
    print("PoPs turned on", cutover.enabled_pops());
    std::cout << "Otherwise, " << cutover.percent() << "% of hostnames use uptier.\n";
    return absl::OkStatus();
  }
};

std::string TiersOf(const Preview::Paths& paths) {
  constexpr size_t kMostNamed = 3;
  if (paths.upper_tiers().empty()) return "origin";
  return SomeOf({paths.upper_tiers().begin(), paths.upper_tiers().end()}, kMostNamed);
}

void PrintSummary(const Preview& preview) {
  size_t changed = 0;
  size_t estimated = 0;
  const bool by_misses = std::ranges::any_of(preview.origins(), [](const Preview::Entry& entry) {
    return entry.estimated() && entry.misses() > 0;
  });
  double total_weight = 0;
  struct Totals {
    double miss_ms = 0;
    double to_origin_ms = 0;
    size_t fetchers = 0;
  } today, proposed;
  for (const Preview::Entry& entry : preview.origins()) {
    changed += entry.edges_changed() > 0 ? 1 : 0;
    double weight = by_misses ? static_cast<double>(entry.misses()) : 1;
    if (!entry.estimated()) weight = 0;
    estimated += weight > 0 ? 1 : 0;
    total_weight += weight;
    for (const auto& [paths, totals] :
         {std::pair(&entry.today(), &today), {&entry.proposed(), &proposed}}) {
      totals->fetchers += paths->fetchers();
      totals->miss_ms += weight * paths->miss_ms();
      totals->to_origin_ms += weight * paths->to_origin_ms();
    }
  }
  std::cout << '\n'
            << WithCommas(static_cast<int64_t>(changed)) << " of "
            << Count(preview.origins_size(), "origin") << " would change.\n"
            << "Fetches of one object from every origin: " << today.fetchers << " today, "
            << proposed.fetchers << " with uptier.\n";
  if (estimated == 0) return;
  const auto mean = [&](double total) { return Ms(total / total_weight); };
  std::cout << "Over the " << Count(estimated, "origin")
            << (by_misses ? " that can be placed and had misses, weighted by those misses:\n"
                          : " that can be placed, with every edge counted alike:\n")
            << "  a miss in every tier: " << mean(today.miss_ms) << " today, "
            << mean(proposed.miss_ms) << " with uptier\n"
            << "  of which, to the origin: " << mean(today.to_origin_ms) << " today, "
            << mean(proposed.to_origin_ms) << " with uptier\n";
}

// Warns of the PoPs that could be upper tiers, and that neither side of a preview uses for now.
void WarnOfHeldOutPops(const v1::ListPopsResponse& fleet, Warnings& warnings) {
  constexpr size_t kMostNamed = 8;
  constexpr uint32_t kEdgeOnlyTier = 3;
  const std::map<std::string, std::string> causes = {
      {"no node", "no node is in use there"},
      {"sick", "every node there is sick"},
      {"unproven", "witnesses have yet to get through"}};
  std::map<std::string, std::vector<string_view>> by_state;
  for (const v1::ListPopsResponse::Entry& pop : fleet.pops()) {
    if (pop.state() != "up" && pop.tier() != kEdgeOnlyTier)
      by_state[pop.state()].push_back(pop.pop());
  }
  for (const auto& [state, pops] : by_state) {
    const auto cause = causes.find(state);
    warnings.Add(absl::StrCat(SomeOf(pops, kMostNamed), pops.size() == 1 ? " is" : " are",
                              " held out (", cause == causes.end() ? state : cause->second,
                              "), so neither today's tiers nor uptier's include ",
                              pops.size() == 1 ? "it" : "them"));
  }
}

struct DiffOptions : ZoneFilter {
  FormatFlag format;

  std::vector<Flag> Flags() { return ZoneFilter::Flags() + format.Flags(); }

  absl::Status Run(Warnings& warnings) const {
    v1::PreviewCutoverRequest request;
    request.set_zone(zone);
    ASSIGN_OR_RETURN(const Preview preview, client.Call<Preview>(request));
    ASSIGN_OR_RETURN(const auto fleet, client.Call<v1::ListPopsResponse>(v1::ListPopsRequest()));
    WarnOfHeldOutPops(fleet, warnings);
    if (format.value() == Format::kJson) {
      std::cout << MessageToJson(preview) << '\n';
      return absl::OkStatus();
    }
    Table table(std::cout, format.value(),
                {"zone", "hostname", "today", "uptier", "miss_ms_today", "miss_ms_uptier",
                 "gain_ms", "edges_changed", "edges_enabled", "misses"});
    for (const Preview::Entry& entry : preview.origins()) {
      if (entry.edges_changed() == 0) continue;
      const auto ms = [&](float value) {
        return entry.estimated() ? absl::StrFormat("%.1f", value) : "";
      };
      const float before = entry.today().miss_ms();
      const float after = entry.proposed().miss_ms();
      table.Add({entry.zone(), entry.hostname(), TiersOf(entry.today()), TiersOf(entry.proposed()),
                 ms(before), ms(after), ms(before - after), absl::StrCat(entry.edges_changed()),
                 absl::StrCat(entry.edges_enabled()), absl::StrCat(entry.misses())});
    }
    table.Finish();
    if (format.value() == Format::kTable) PrintSummary(preview);
    return absl::OkStatus();
  }
};

}  // namespace

Command CutoverCommand() {
  return {
      .name = "cutover",
      .summary = "Move from hand-picked parents to uptier, a part at a time",
      .subcommands = {
          CutoverImportCommand(),
          MakeCommand<DiffOptions>("diff", "Show what would change, and the expected gain"),
          MakeCommand<CutoverSetOptions<true>>("enable", "Follow uptier's upper tiers"),
          MakeCommand<CutoverSetOptions<false>>("disable", "Go back to the hand-picked parents"),
          MakeCommand<CutoverStatusOptions>("status", "Show what is enabled"),
      }};
}

}  // namespace uptier
