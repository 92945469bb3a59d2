#include <CLI/CLI.hpp>

#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "cli/apply.h"
#include "cli/command.h"

namespace uptier {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;
constexpr int kDrift = 3;

void Register(const Flag& flag, CLI::App& app) {
  if (bool* const* value = std::get_if<bool*>(&flag.value)) {
    app.add_flag(flag.name, **value, flag.help);
    return;
  }
  CLI::Option* option = nullptr;
  if (std::string* const* value = std::get_if<std::string*>(&flag.value)) {
    option = app.add_option(flag.name, **value, flag.help);
  } else {
    // A repeatable flag takes one value each time, or it would swallow the arguments after it.
    option = app.add_option(flag.name, *std::get<std::vector<std::string>*>(flag.value), flag.help);
    option->allow_extra_args(!flag.name.starts_with("-"));
  }
  option->type_name(flag.placeholder)->required(flag.required);
  if (!flag.choices.empty()) option->transform(CLI::IsMember(flag.choices, CLI::ignore_case));
}

void Register(const Command& command, CLI::App& parent, const Command*& chosen) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  for (const Flag& flag : command.flags) Register(flag, app);
  for (const Command& subcommand : command.subcommands) Register(subcommand, app, chosen);
  if (command.run) {
    app.callback([&] { chosen = &command; });
  } else {
    app.require_subcommand(1);
  }
}

int Main(int argc, char** argv) {
  const std::vector<Command> commands = AllCommands();
  CLI::App app("Tells each edge of a CDN which PoP to send a cache miss to.", "uptier");
  app.set_version_flag("--version", "uptier 0.1.0");
  app.require_subcommand(0, 1);
  const Command* chosen = nullptr;
  for (const Command& command : commands) Register(command, app, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  if (chosen == nullptr) {
    std::cerr << app.help();
    return kUsageError;
  }

  Warnings warnings;
  absl::Status status = chosen->run(warnings);
  if (!std::cout.flush()) status.Update(absl::DataLossError("cannot write to standard output"));
  for (const std::string& line : warnings.Lines()) std::cerr << "warning: " << line << '\n';
  if (status.ok()) return 0;
  if (IsDrift(status)) return kDrift;
  for (const string_view line : absl::StrSplit(status.message(), '\n')) {
    std::cerr << "error: " << line << '\n';
  }
  return kFailure;
}

}  // namespace

std::vector<Command> AllCommands() {
  std::vector<Command> commands = {
      PlanCommand(),  ExplainCommand(), LookupCommand(), ReplayCommand(), FetchCommand(),
      DemoCommand(),  ServeCommand(),   CheckCommand(),  StatusCommand(), ReportCommand(),
      HintCommand(),  OriginCommand(),  PurgeCommand(),  NodeCommand(),   CutoverCommand(),
      AgentCommand(), BypassCommand(),  MoveCommand(),   RenderCommand()};
  commands.insert(commands.end(), {ApplyCommand(), ExportCommand()});
  for (Command& command : OperatorCommands()) commands.push_back(std::move(command));
  for (Command& command : FailoverCommands()) commands.push_back(std::move(command));
  commands.insert(commands.end(),
                  {TrafficCommand(), TraceCommand(), HistoryCommand(), TokenCommand(),
                   BackupCommand(), RestoreCommand(), ManualCommand(), CompletionCommand()});
  return commands;
}

}  // namespace uptier

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  // Debian's Abseil records the order of all locks, which slows each. The tests keep that check.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  try {
    return uptier::Main(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "error: the input needs more memory than this process may use\n";
    return uptier::kFailure;
  } catch (const std::exception& error) {  // Our code throws nothing, but a library may.
    std::cerr << "error: " << error.what() << '\n';
    return uptier::kFailure;
  }
}
