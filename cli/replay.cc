#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "base/timestamp.h"
#include "bench/replay/report_tables.h"
#include "cli/common_flags.h"
#include "cli/config_flags.h"
#include "ipranges/feeds/range_files.h"
#include "probes/formats/probe_file.h"
#include "report/table.h"
#include "service/config/config_file.h"

namespace uptier {
namespace {

absl::StatusOr<replay::Configuration> Configure(std::string label, const Config& config,
                                                Warnings& warnings) {
  if (config.files.pops.empty()) return BadInput("--pops is required");
  ASSIGN_OR_RETURN(Inventory pops, LoadInventory(config.files));
  ASSIGN_OR_RETURN(
      DeclaredInputs given,
      LoadDeclaredInputs(config.files, std::make_shared<const Inventory>(std::move(pops)), {},
                         warnings));
  return replay::Configuration{std::move(label), std::move(given), config.stability,
                               config.window_options()};
}

void WriteDecisions(absl::Time time, const Plan& plan, std::ostream& out) {
  for (const OriginId& origin : plan.Origins()) {
    const Decision decision = plan.Decide(origin);
    out << CsvLine(
        {FormatTimestamp(time), origin.name(), plan.pops().NameOf(decision.tiers.primary),
         plan.pops().NameOf(decision.tiers.fallback), origin.zone.name(), Name(decision.basis)});
  }
}

struct ReplayOptions {
  ConfigFlags first;
  std::string compare;
  std::string truth;
  std::string costs;
  std::string demand;
  std::string probers;
  std::string seed = "1";
  std::string format = "table";
  std::string html;
  std::string decisions;

  std::vector<Flag> Flags() {
    return InputFlags(first.files) +
           std::vector<Flag>{
               {"--config", &first.file, "FILE", "The service's TOML. The other flags override it"},
               {"--interval", &first.interval, "TIME", "How long a round lasts. Default: 15m"},
               {"--compare", &compare, "FILE",
                "A second TOML. It takes the first's files where it names none"},
               {"--truth", &truth, "FILE",
                "CSV of ip, anycast and optionally sites, to score detection"},
               {"--costs", &costs, "FILE", "CSV of ip, pop, backend_rtt_ms, to score against"},
               {"--demand", &demand, "FILE",
                "CSV of pop, origin and optionally requests, url and time, for the caches"},
               {"--probers", &probers, "N",
                "Also score detection with only N PoPs assigned to each address"},
               {"--seed", &seed, "N", "Of the simulated workload and of --probers. Default: 1"},
               {.name = "--format",
                .value = &format,
                .help = "Default: table",
                .choices = {"table", "json"}},
               {"--html", &html, "FILE", "Also write a report with plots"},
               {"--decisions", &decisions, "FILE", "Also write each round's decisions, as CSV"}};
  }

  absl::StatusOr<replay::Configuration> Second(const Config& base) const {
    ASSIGN_OR_RETURN(Config config, ReadConfig(compare));
    InputFiles& files = config.files;
    for (std::string InputFiles::*file :
         {&InputFiles::pops, &InputFiles::hints, &InputFiles::origins, &InputFiles::nodes,
          &InputFiles::weights}) {
      if ((files.*file).empty()) files.*file = base.files.*file;
    }
    for (std::vector<std::string> InputFiles::*list :
         {&InputFiles::ranges, &InputFiles::regions, &InputFiles::resolvers}) {
      if ((files.*list).empty()) files.*list = base.files.*list;
    }
    config.round_interval = base.round_interval;
    Warnings mostly_repeated;
    return Configure(Path(compare).filename(), config, mostly_repeated);
  }

  absl::Status CheckOutputs(Config config) const {
    std::vector<std::string> inputs = {first.file, compare, truth, costs, demand};
    config.ForEachFile([&](std::string& path) { inputs.push_back(path); });
    for (const std::string& spec : config.files.ranges)
      inputs.push_back(RangeFile::FromSpec(spec).path);
    for (const std::string& output : {html, decisions}) {
      const auto is_output = [&](const std::string& input) {
        std::error_code missing;
        return std::filesystem::equivalent(input, output, missing);
      };
      if (std::ranges::any_of(inputs, is_output))
        return BadInput(output, " is an input, so it is not overwritten");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<replay::Inputs> Load(Warnings& warnings) const {
    ASSIGN_OR_RETURN(Config config, first.Read());
    if (first.files.probes == "-") config.files.probes = "-";
    if (config.files.probes.empty()) return BadInput("--probes is required");
    RETURN_IF_ERROR(CheckOutputs(config));
    replay::Inputs inputs;
    ASSIGN_OR_RETURN(inputs.workload.seed, ParseWholeNumber("--seed", seed));
    if (!probers.empty()) {
      ASSIGN_OR_RETURN(inputs.probers, ParseWholeNumber("--probers", probers));
      if (inputs.probers < 2) return BadInput("--probers must be at least 2");
      if (truth.empty()) return BadInput("--probers needs --truth, to score against");
    }
    ASSIGN_OR_RETURN(inputs.configuration, Configure("uptier", config, warnings));
    const Inventory& pops = *inputs.configuration.given.pops;
    if (!compare.empty()) {
      ASSIGN_OR_RETURN(inputs.compared, Second(config));
    }
    if (!truth.empty()) {
      ASSIGN_OR_RETURN(inputs.labels, replay::ReadLabels(truth));
    }
    if (!costs.empty()) {
      ASSIGN_OR_RETURN(inputs.backend_costs, replay::ReadBackendCosts(costs, pops));
    }
    ASSIGN_OR_RETURN(std::vector<Sample> samples,
                     ReadAllSamples(config.files.probes, pops, config.window_options(), warnings));
    inputs.rounds = replay::SplitIntoRounds(std::move(samples), config.round_interval);
    if (!demand.empty()) {
      ASSIGN_OR_RETURN(
          inputs.demand,
          replay::ReadRecordedDemand(demand, pops, inputs.configuration.given.overrides.origins,
                                     inputs.rounds, warnings));
    }
    if (replay::ShareOfProbersInARound(inputs.rounds) < 0.5) {
      warnings.Add(
          "a round holds under half of an origin's PoPs, which is unfair to the baselines: pass a "
          "longer --interval");
    }
    return inputs;
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const replay::Inputs inputs, Load(warnings));
    std::ofstream out;
    const auto unwritable = [&] {
      return BadInput(decisions, ": cannot write it: ", std::strerror(errno));
    };
    if (!decisions.empty()) {
      out.open(decisions);
      if (!(out << "time,ip,primary,fallback,zone,basis\n")) return unwritable();
    }
    const replay::Report report = replay::Replay(inputs, [&](absl::Time time, const Plan& plan) {
      if (out.is_open()) WriteDecisions(time, plan, out);
    });
    if (out.is_open() && !out.flush()) return unwritable();
    if (!html.empty())
      RETURN_IF_ERROR(WriteFile(html, replay::ReportHtml(report), Access::kEveryone));

    if (format == "json") {
      std::cout << replay::ReportJson(report) << '\n';
    } else {
      replay::PrintTables(report, std::cout);
    }
    return absl::OkStatus();
  }
};

}  // namespace

Command ReplayCommand() {
  return MakeCommand<ReplayOptions>(
      "replay", "Score uptier on recorded probes, beside the usual alternatives");
}

}  // namespace uptier
