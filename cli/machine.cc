#include "cli/machine.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "cli/common_flags.h"

namespace uptier {
namespace {

// Returns the user `name` if this process is root, since only root can hand files over.
std::optional<User> UserForRoot(const std::string& name) {
  const passwd* user = geteuid() == 0 ? getpwnam(name.c_str()) : nullptr;
  if (user == nullptr) return std::nullopt;
  return User{user->pw_uid, user->pw_gid, user->pw_dir};
}

absl::Status CannotHandOver(const Path& path) {
  return absl::ErrnoToStatus(errno, "cannot set who may read " + path.string());
}

}  // namespace

std::optional<User> UserOfSudo() { return UserForRoot(Environment("SUDO_USER")); }

absl::Status GiveTo(const User& user, const Path& path) {
  return lchown(path.c_str(), user.id, user.group) == 0 ? absl::OkStatus() : CannotHandOver(path);
}

absl::Status WriteSecret(const Path& path, string_view text, const std::string& reader) {
  RETURN_IF_ERROR(WriteFile(path, text, Access::kOwner));
  const std::optional<User> user = UserForRoot(reader);
  if (!user) return absl::OkStatus();
  RETURN_IF_ERROR(GiveTo({.id = 0, .group = user->group}, path));
  return chmod(path.c_str(), S_IRUSR | S_IWUSR | S_IRGRP) == 0 ? absl::OkStatus()
                                                               : CannotHandOver(path);
}

absl::StatusOr<Path> SetAside(const Path& path) {
  Path kept = path;
  while (Exists(kept)) kept += ".orig";
  RETURN_IF_ERROR(MoveIntoPlace(path, kept));
  return kept;
}

absl::Status ReplaceConfig(const Path& path, string_view text) {
  if (Exists(path)) RETURN_IF_ERROR(SetAside(path).status());
  return WriteFile(path, text, Access::kEveryone);
}

absl::Status Systemctl(CommandLine arguments) {
  arguments.insert(arguments.begin(), "systemctl");
  return RunProgram(arguments, absl::Minutes(2)).status();
}

}  // namespace uptier
