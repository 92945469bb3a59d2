#include "cli/profile.h"

#include <optional>
#include <vector>

#include "base/format/settings.h"
#include "cli/common_flags.h"
#include "cli/machine.h"

namespace uptier {
namespace {

constexpr int64_t kProfileVersion = 1;

SettingsFormat FormatOf(Profile& profile) {
  return {kProfileVersion,
          {{"", "server", &profile.server},
           {"", "ca_file", &profile.ca_file},
           {"", "token", &profile.token}}};
}

}  // namespace

Path Profile::Location() {
  if (const std::string named = Environment("UPTIER_PROFILE"); !named.empty())
    return std::filesystem::absolute(named);
  const std::optional<User> user = UserOfSudo();
  return Path(user ? user->home : Environment("HOME")) / ".config/uptier/profile.toml";
}

absl::StatusOr<Profile> Profile::Read() {
  Profile profile;
  const Path file = Location();
  if (!Exists(file)) return profile;
  RETURN_IF_ERROR(FormatOf(profile).ReadFile(file));
  if (!profile.ca_file.empty()) profile.ca_file = file.parent_path() / profile.ca_file;
  return profile;
}

absl::Status Profile::Write() {
  const Path file = Location();
  std::vector<Path> made = {file};
  while (!Exists(made.back().parent_path())) made.push_back(made.back().parent_path());
  RETURN_IF_ERROR(MakeFolder(file.parent_path(), Access::kOwner));
  RETURN_IF_ERROR(WriteFile(file, FormatOf(*this).Write(), Access::kOwner));
  if (const std::optional<User> user = UserOfSudo()) {
    for (const Path& path : made) RETURN_IF_ERROR(GiveTo(*user, path));
  }
  return absl::OkStatus();
}

}  // namespace uptier
