// The declaration of a subcommand: its name, its flags and the function that runs it.
//
// CLI11 does the parsing, in main.cc alone: it is slow to compile, and this keeps it out of the
// files of the subcommands.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/status.h"
#include "base/warnings.h"

namespace uptier {

// One flag or positional argument, bound to the variable that receives its value.
struct Flag {
  std::string name;  // "--pops", or "IP" for a positional argument.
  std::variant<std::string*, std::vector<std::string>*, bool*> value;
  std::string placeholder;
  std::string help;
  bool required = false;
  std::vector<std::string> choices;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  // Runs the command once the flags are parsed. This function owns the variables that the flags
  // point to. Its warnings are printed afterwards.
  std::function<absl::Status(Warnings&)> run;
  std::vector<Command> subcommands;
};

// Returns a command made from a struct with the methods `Flags()` and `Run(Warnings&)`.
template <typename Options>
Command MakeCommand(std::string name, std::string summary) {
  auto options = std::make_shared<Options>();
  return {std::move(name), std::move(summary), options->Flags(),
          [options](Warnings& warnings) { return options->Run(warnings); }};
}

// Returns `a` followed by `b`.
inline std::vector<Flag> operator+(std::vector<Flag> a, const std::vector<Flag>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Command PlanCommand();
Command ExplainCommand();
Command LookupCommand();
Command ReplayCommand();
Command FetchCommand();
Command InitCommand();
Command ServeCommand();
Command CheckCommand();
Command DoctorCommand();
Command StatusCommand();
Command ReportCommand();
Command HintCommand();
Command HintImportCommand();
std::vector<Command> OperatorCommands();
Command OriginCommand();
Command PurgeCommand();
Command TraceCommand();
Command NodeCommand();
Command CutoverCommand();
Command CutoverImportCommand();
Command TrafficCommand();
Command JoinCommand();
Command AgentCommand();
Command BypassCommand();
Command MoveCommand();
Command RenderCommand();
std::vector<Command> FailoverCommands();
Command DemoCommand();
Command HistoryCommand();
Command TokenCommand();
Command BackupCommand();
Command RestoreCommand();
Command ManualCommand();
Command CompletionCommand();

std::vector<Command> AllCommands();

}  // namespace uptier
