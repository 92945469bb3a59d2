#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/common_flags.h"
#include "edge/agent/config.h"
#include "edge/nginx/nginx.h"
#include "edge/varnish/varnish.h"
#include "proto/convert/origins.h"

namespace uptier {
namespace {

// Returns the plan that Watch would send to the nodes of `pop`.
edge::HeldPlan HeldBy(PopId pop, const Plan& plan) {
  v1::WatchResponse snapshot;
  *snapshot.mutable_fleet() = FleetToProto(plan, pop);
  for (const Registry::Entry& origin : plan.overrides().origins.all())
    *snapshot.add_sites() = SiteToProto(*origin, plan, pop);
  edge::HeldPlan held;
  held.Apply(snapshot);
  return held;
}

struct RenderOptions {
  PlanFlags inputs;
  std::string config_file;
  std::string node;
  std::string cache;
  std::string mode;
  std::vector<std::string> allow;
  std::string out;

  std::vector<Flag> Flags() {
    return inputs.Flags() +
           std::vector<Flag>{
               {"--config", &config_file, "FILE",
                "An agent's settings. With no --pops, its saved plan is rendered"},
               {"--node", &node, "NODE", "Default: the agent's, or the first node of --from"},
               {.name = "--cache",
                .value = &cache,
                .help = "Default: nginx",
                .choices = {"nginx", "varnish"}},
               {.name = "--mode",
                .value = &mode,
                .help = "Default: routing",
                .choices = {"routing", "sites"}},
               {"--allow", &allow, "PREFIX", "Let origins be in this range, as origins.allow does"},
               {"--out", &out, "DIR", "Write every file there, in place of printing the main one"}};
  }

  // Plans from the files, and returns the node's copy of the plan. Also sets `config.node` to the
  // node that is meant.
  absl::StatusOr<edge::HeldPlan> FromFiles(edge::AgentConfig& config, Warnings& warnings) const {
    PlanFlags flags = inputs;
    if (flags.files.origins.empty() || flags.files.nodes.empty())
      return BadInput("--origins and --nodes are required with --pops");
    ASSIGN_OR_RETURN(flags.files.allowed_ranges,
                     Annotate(ParseEach(allow, IpPrefix::Parse), "--allow"));
    ASSIGN_OR_RETURN(const Plan plan, flags.Load(warnings));
    const Nodes& nodes = plan.deployment().nodes;
    if (node.empty() && !inputs.from.empty()) {
      ASSIGN_OR_RETURN(const PopId pop, Annotate(plan.pops().Require(inputs.from), "--from"));
      const auto first = std::ranges::find(nodes, plan.pops()[pop].name,
                                           [](const auto& entry) { return entry.second.pop; });
      if (first == nodes.end()) return BadInput(flags.files.nodes, " has no node in ", inputs.from);
      config.node = first->first;
    }
    if (config.node.empty()) return BadInput("say which node this is for, with --node or --from");
    ASSIGN_OR_RETURN(const Node* found, RequireNode(config.node, nodes));
    config.node = found->name;
    return HeldBy(plan.pops().Find(found->pop), plan);
  }

  absl::Status Emit(const edge::Rendering& rendering) const {
    if (out.empty()) {
      std::cout << rendering.files.front().text;
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(MakeFolder(out, Access::kEveryone));
    for (const auto& [name, text] : rendering.files)
      RETURN_IF_ERROR(WriteFile(Path(out) / name, text, Access::kEveryone));
    return absl::OkStatus();
  }

  absl::Status Run(Warnings& warnings) const {
    if (config_file.empty() && inputs.files.pops.empty())
      return BadInput("give --pops with --origins and --nodes, or an agent's --config");
    edge::AgentConfig config;
    if (!config_file.empty()) {
      ASSIGN_OR_RETURN(config, edge::ReadAgentConfig(config_file));
    }
    if (!node.empty()) config.node = node;
    if (!mode.empty()) config.render.mode = mode;
    // For a node that runs both caches, --cache chooses which to show.
    if (!absl::StrContains(config.render.cache, cache)) config.render.cache = cache;
    RETURN_IF_ERROR(config.render.Validate());
    if (config.render.uses_trafficserver())
      return BadInput(
          "Traffic Server reads the plan from the table, so there is nothing to render");

    const bool saved = inputs.files.pops.empty();
    ASSIGN_OR_RETURN(
        const edge::HeldPlan plan,
        saved ? edge::LoadSavedPlan(config.saved_plan(), config.pop) : FromFiles(config, warnings));
    const edge::View view =
        edge::MakeView(plan, config.node, saved && Exists(config.bypass_mark()), warnings);
    const bool varnish = config.render.uses_varnish() && cache != "nginx";
    return Emit(varnish ? edge::RenderVarnish(view, config.render, warnings)
                        : edge::RenderNginx(view, config.render));
  }
};

}  // namespace

Command RenderCommand() {
  return MakeCommand<RenderOptions>(
      "render", "Print what an agent would give nginx or Varnish, with no service");
}

}  // namespace uptier
