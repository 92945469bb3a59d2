// Flags that several subcommands share.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/command.h"
#include "engine/plan/plan.h"
#include "report/table.h"
#include "store/files/input_files.h"

namespace uptier {

// Returns the environment variable `name`, or "" if it is not set.
std::string Environment(const char* name);

// Returns the token in UPTIER_TOKEN or else UPTIER_ADMIN_TOKEN, or "".
std::string TokenInEnvironment();

// Returns the flags --ranges and --regions.
std::vector<Flag> RangeFlags(InputFiles& files);

// Returns the flags for all the files that a plan is made from, RangeFlags included.
std::vector<Flag> InputFlags(InputFiles& files);

struct FormatFlag {
  std::string name = "table";

  std::vector<Flag> Flags();
  Format value() const;
};

absl::StatusOr<uint64_t> ParseWholeNumber(string_view flag, string_view text);
absl::StatusOr<uint32_t> ParseNumberFrom1(string_view flag, string_view text, uint32_t most);

// Everything that an offline plan is made from.
struct PlanFlags {
  InputFiles files;
  std::string window;
  std::string from;
  std::vector<std::string> down;

  std::vector<Flag> Flags();
  absl::StatusOr<Plan> Load(Warnings& warnings) const;
};

}  // namespace uptier
