// `uptier manual` and `uptier completion`, both made from the commands' own declarations.

#include <iostream>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/command.h"

namespace uptier {
namespace {

constexpr char kManualHead[] = R"(.TH UPTIER 1
.SH NAME
uptier \- tell each edge of a CDN which PoP to send a cache miss to
.SH SYNOPSIS
.B uptier
.I COMMAND
.RI [ OPTIONS ]
.SH COMMANDS
)";

constexpr char kManualFoot[] = R"(.SH EXIT STATUS
0 on success, 1 on failure, 2 for a mistake on the command line, and 3 if a dry run of apply finds
changes to make.
.SH FILES
.I /etc/uptier/uptier.toml
configures the service, and
.I /etc/uptier/agent.toml
the agent.
.SH SEE ALSO
The manual begins at
.IR /usr/share/doc/uptier/README.md .
)";

// The end of the completion script. It follows the words so far down the tree of commands, then
// offers what may come next.
constexpr char kCompletionFoot[] = R"sh(  )
  local path=uptier word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ -z ${next["$path $word"]+known} ]] || path+=" $word"
  done
  local words=${next["$path ${COMP_WORDS[COMP_CWORD-1]}="]-${next[$path]}}
  [[ $words != -* || $2 == -* ]] || words=
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _uptier uptier
)sh";

std::string Roff(string_view text) {
  return absl::StrCat(
      "\\&",
      absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}}));
}

void PrintManual(const std::string& path, const std::vector<Command>& commands) {
  for (const Command& command : commands) {
    const std::string name = absl::StrCat(path, " ", command.name);
    std::cout << ".SS " << Roff(name) << '\n' << Roff(command.summary) << '\n';
    for (const Flag& flag : command.flags) {
      const string_view value = flag.name.starts_with("-") ? flag.placeholder : string_view();
      std::cout << ".TP\n\\fB" << Roff(flag.name) << "\\fR \\fI" << Roff(value) << "\\fR\n"
                << Roff(flag.help) << '\n';
    }
    PrintManual(name, command.subcommands);
  }
}

void PrintCompletions(const std::string& path, const Command& command) {
  std::vector<std::string> words;
  for (const Command& subcommand : command.subcommands) {
    words.push_back(subcommand.name);
    PrintCompletions(absl::StrCat(path, " ", subcommand.name), subcommand);
  }
  for (const Flag& flag : command.flags) {
    if (flag.name.starts_with("-")) words.push_back(flag.name);
    if (!flag.choices.empty())
      std::cout << "    ['" << path << ' ' << flag.name << "=']='"
                << absl::StrJoin(flag.choices, " ") << "'\n";
  }
  std::cout << "    ['" << path << "']='" << absl::StrJoin(words, " ") << "'\n";
}

}  // namespace

Command ManualCommand() {
  return {"manual", "Print the man page", {}, [](Warnings&) {
            std::cout << kManualHead;
            PrintManual("uptier", AllCommands());
            std::cout << kManualFoot;
            return absl::OkStatus();
          }};
}

Command CompletionCommand() {
  return {"completion", "Print the completion script for Bash", {}, [](Warnings&) {
            std::cout << "_uptier() {\n  local -A next=(\n";
            PrintCompletions("uptier", {.subcommands = AllCommands()});
            std::cout << kCompletionFoot;
            return absl::OkStatus();
          }};
}

}  // namespace uptier
