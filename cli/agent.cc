// `uptier agent`, `bypass` and `move`, which run on a node.

#include <iostream>
#include <string>
#include <vector>

#include "base/text.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/machine.h"
#include "edge/agent/agent.h"
#include "edge/agent/bypass.h"
#include "edge/agent/move.h"

namespace uptier {
namespace {

struct AgentOptions {
  std::string file = kPackagedAgentFile;

  std::vector<Flag> Flags() {
    return {{"--config", &file, "FILE",
             absl::StrCat("TOML, as in examples/agent.toml. Default: ", kPackagedAgentFile)}};
  }
};

struct RunAgentOptions : AgentOptions {
  bool check = false;

  std::vector<Flag> Flags() {
    return AgentOptions::Flags() +
           std::vector<Flag>{
               {"--check", &check, "",
                "Only look for mistakes in the cache's configuration, before you reload it"}};
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    if (!check) return edge::RunAgent(file);
    ASSIGN_OR_RETURN(const std::vector<std::string> notes, edge::CheckCacheConfig(file));
    for (const std::string& note : notes) std::cout << note << '\n';
    if (!notes.empty())
      return BadInput("the cache's configuration has ", Count(notes.size(), "warning"));
    std::cout << "The cache's configuration has no warnings.\n";
    return absl::OkStatus();
  }
};

struct BypassOptions : AgentOptions {
  std::string setting;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {.name = "SETTING", .value = &setting, .required = true, .choices = {"on", "off"}}} +
           AgentOptions::Flags();
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const edge::AgentConfig config, edge::ReadAgentConfig(file));
    RETURN_IF_ERROR(edge::SetBypass(config, setting == "on", warnings));
    std::cout << (setting == "on"
                      ? "This node goes straight to every origin, until `uptier bypass off`.\n"
                      : "This node follows the plan.\n");
    return absl::OkStatus();
  }
};

struct MoveOptions : AgentOptions {
  std::string name;
  bool force = false;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"ALTERNATIVE", &name, "",
                "The name of an [[alternative]] in the agent's file, or default", true},
               {"--force", &force, "", "Move even if that service does not answer"}} +
           AgentOptions::Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const edge::AgentConfig config, edge::ReadAgentConfig(file));
    ASSIGN_OR_RETURN(const edge::AgentConfig moved, config.MovedTo(name));
    edge::SilenceGrpc();
    if (!force)
      RETURN_IF_ERROR(
          Annotate(edge::PrepareMove(config, moved, TokenInEnvironment()), "not moved"));
    RETURN_IF_ERROR(edge::CommitMove(moved));
    std::cout << "This agent now follows " << moved.service.server
              << (moved.pop.empty() ? "" : ", in ") << moved.pop << ".\n";
    return absl::OkStatus();
  }
};

}  // namespace

Command AgentCommand() {
  return MakeCommand<RunAgentOptions>("agent",
                                      "Steer this node's cache, and probe for the service");
}

Command BypassCommand() {
  return MakeCommand<BypassOptions>(
      "bypass", "Send this node's misses straight to the origins, or stop that");
}

Command MoveCommand() {
  return MakeCommand<MoveOptions>(
      "move", "Put this node under another service or contour, with no restart");
}

}  // namespace uptier
