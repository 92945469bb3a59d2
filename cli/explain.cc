#include <iostream>
#include <string>
#include <vector>

#include "cli/client.h"
#include "cli/common_flags.h"
#include "proto/convert/convert.h"
#include "service/api/query.h"

namespace uptier {
namespace {

struct ExplainOptions {
  std::string ip;
  std::string zone;
  PlanFlags inputs;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"IP", &ip, "", "The origin's address, or a named origin's hostname", true},
               {"--zone", &zone, "ZONE", "Apply this zone's hints"}} +
           inputs.Flags() + client.Flags();
  }

  absl::StatusOr<v1::ExplainResponse> FromFiles(Warnings& warnings) const {
    if (!client.server.empty()) return BadInput("give either --server or --pops, and not both");
    ASSIGN_OR_RETURN(const Plan plan, inputs.Load(warnings));
    ASSIGN_OR_RETURN(const Query query, Query::Parse(ip, zone, inputs.from, plan));
    return ToProto(Explain(plan, query.origin, query.edge), plan, query.edge);
  }

  absl::StatusOr<v1::ExplainResponse> FromServer() const {
    const InputFiles& files = inputs.files;
    if (!files.probes.empty() || !files.hints.empty() || !files.ranges.empty() ||
        !files.regions.empty() || !files.origins.empty() || !files.nodes.empty() ||
        !files.resolvers.empty() || !files.weights.empty() || !files.sealed_contours.empty() ||
        !inputs.down.empty() || !inputs.window.empty()) {
      return BadInput("--pops is required to explain from files; a server has its own inputs");
    }
    v1::ExplainRequest request;
    request.set_ip(ip);
    request.set_zone(zone);
    request.set_pop(inputs.from);
    return client.Call<v1::ExplainResponse>(request);
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const v1::ExplainResponse answer,
                     inputs.files.pops.empty() ? FromServer() : FromFiles(warnings));
    std::cout << answer.text();
    return absl::OkStatus();
  }
};

}  // namespace

Command ExplainCommand() {
  return MakeCommand<ExplainOptions>(
      "explain", "Say why an origin has its upper tiers, from files or a running service");
}

}  // namespace uptier
