// `uptier cutover import`, which reads the hand-picked parents.

#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "base/format/csv.h"
#include "base/format/text_stream.h"
#include "base/text.h"
#include "cli/client.h"
#include "cli/command.h"
#include "report/table.h"
#include "store/files/origins_file.h"
#include "store/trafficserver/trafficserver_parents.h"
#include "uptier/v1/fleet.pb.h"
#include "uptier/v1/origins.pb.h"
#include "uptier/v1/overview.pb.h"

namespace uptier {
namespace {

using ParentsRequest = v1::ImportParentsRequest;

absl::StatusOr<ParentsRequest> ReadParentsCsv(TextStream stream) {
  enum { kParent, kFallback, kZone, kHostname, kPop };
  static constexpr CsvColumn kColumns[] = {{.name = "parent"},
                                           {.name = "fallback", .optional = true},
                                           {.name = "zone", .optional = true},
                                           {.name = "hostname", .optional = true},
                                           {.name = "pop", .alias = "edge", .optional = true}};
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  ParentsRequest request;
  RETURN_IF_ERROR(csv.ForEachRow([&] {
    const auto field = [&](size_t column) {
      return std::string(csv[column] == "*" ? "" : csv.Optional(column));
    };
    ParentsRequest::Rule& rule = *request.add_rules();
    rule.set_parent(field(kParent));
    rule.set_fallback(field(kFallback));
    rule.set_zone(field(kZone));
    rule.set_hostname(field(kHostname));
    rule.set_pop(field(kPop));
    rule.set_source(absl::StrCat(csv.source(), ":", csv.line()));
    return absl::OkStatus();
  }));
  return request;
}

absl::StatusOr<ParentsFleet> AskForFleet(const Client& client) {
  ParentsFleet fleet;
  ASSIGN_OR_RETURN(const auto pops, client.Call<v1::ListPopsResponse>(v1::ListPopsRequest()));
  for (const auto& entry : pops.pops()) fleet.pops.push_back(entry.pop());
  ASSIGN_OR_RETURN(const auto nodes, client.Call<v1::ListNodesResponse>(v1::ListNodesRequest()));
  for (const auto& entry : nodes.nodes()) {
    ASSIGN_OR_RETURN(const IpAddress address, IpAddress::Parse(entry.ip()));
    fleet.nodes.push_back({entry.node(), entry.pop(), address, entry.port()});
  }
  ASSIGN_OR_RETURN(const auto origins,
                   client.CallAllPages<v1::ListRegistrationsResponse>(
                       v1::ListRegistrationsRequest(),
                       std::mem_fn(&v1::ListRegistrationsResponse::results_size)));
  for (const v1::RegisteredOrigin& origin : origins.results()) {
    std::vector<std::string>& members = fleet.origins[origin.registration().hostname()];
    for (const auto& member : origin.registration().members()) members.push_back(member.name());
  }
  return fleet;
}

// Returns the inventory's spelling of `name`.
absl::StatusOr<std::string> PopOfFleet(const std::string& name, const ParentsFleet& fleet) {
  for (const std::string& pop : fleet.pops) {
    if (FoldCase(pop) == FoldCase(name)) return pop;
  }
  return BadInput("PoP ", Quote(name), " is not in the inventory", DidYouMean(name, fleet.pops));
}

struct CutoverImportOptions {
  std::string file;
  std::string remap;
  std::vector<std::string> hosts;
  std::string pop;
  bool dry_run = false;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"FILE", &file, "",
                "Traffic Server's parent.config or strategies.yaml, or CSV of parent, and any of "
                "fallback, zone, hostname and pop",
                true},
               {"--remap", &remap, "FILE",
                "Traffic Server's remap.config. Default: the one beside FILE, if there is one"},
               {"--parent", &hosts, "HOST=POP",
                "The PoP of a host in Traffic Server's files that is not a node. Repeatable"},
               {"--pop", &pop, "POP", "The edge that Traffic Server's files are for. Default: all"},
               {"--dry-run", &dry_run, "", "Print the rows as CSV, and change nothing"}} +
           client.Flags();
  }

  absl::StatusOr<ParentsRequest> ReadTrafficServer(TrafficServerFiles files,
                                                   Warnings& warnings) const {
    ASSIGN_OR_RETURN(ParentsFleet fleet, AskForFleet(client));
    for (const std::string& host : hosts) {
      const size_t equals = host.find('=');
      if (equals == std::string::npos)
        return BadInput("--parent ", Quote(host), " is not HOST=POP");
      ASSIGN_OR_RETURN(fleet.hosts[FoldCase(host.substr(0, equals))],
                       Annotate(PopOfFleet(host.substr(equals + 1), fleet), "--parent"));
    }
    if (!pop.empty()) RETURN_IF_ERROR(Annotate(PopOfFleet(pop, fleet).status(), "--pop"));
    ASSIGN_OR_RETURN(const std::vector<ParentsRow> rows,
                     ReadTrafficServerParents(std::move(files), fleet, warnings));
    ParentsRequest request;
    for (const ParentsRow& row : rows) {
      ParentsRequest::Rule& rule = *request.add_rules();
      rule.set_hostname(row.hostname);
      rule.set_pop(pop);
      rule.set_parent(row.parents.primary.empty() ? std::string(kOriginHop) : row.parents.primary);
      rule.set_fallback(row.parents.fallback);
      rule.set_source(row.where);
    }
    return request;
  }

  absl::StatusOr<ParentsRequest> Read(Warnings& warnings) const {
    TrafficServerFiles files = {.format = ParentsFormat::kStrategies, .path = file, .remap = remap};
    if (std::error_code ignored; !std::filesystem::is_directory(file, ignored)) {
      ASSIGN_OR_RETURN(files.stream, TextStream::Open(file, kMaxOriginsFileBytes));
      ASSIGN_OR_RETURN(files.format, FormatOfParents(*files.stream));
    }
    if (files.format != ParentsFormat::kCsv) return ReadTrafficServer(std::move(files), warnings);
    if (!remap.empty() || !hosts.empty() || !pop.empty()) {
      return BadInput("--remap, --parent and --pop are for Traffic Server's files, and ",
                      files.stream->name(), " has no rule of parent.config and no strategies");
    }
    return ReadParentsCsv(*std::move(files.stream));
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const ParentsRequest request, Read(warnings));
    if (!dry_run) return SendChange<v1::ImportParentsResponse>(client, request);
    Table table(std::cout, Format::kCsv,
                {"zone", "hostname", "pop", "parent", "fallback", "source"});
    for (const ParentsRequest::Rule& rule : request.rules()) {
      table.Add({rule.zone(), rule.hostname(), rule.pop(), rule.parent(), rule.fallback(),
                 rule.source()});
    }
    table.Finish();
    return absl::OkStatus();
  }
};

}  // namespace

Command CutoverImportCommand() {
  return MakeCommand<CutoverImportOptions>("import",
                                           "Read today's parents, and keep following them");
}

}  // namespace uptier
