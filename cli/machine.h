// What `init` and `join` do to the machine that they set up: its users, files and systemd units.

#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "base/os/files.h"
#include "base/os/subprocess.h"

namespace uptier {

// Where the packaged units look for their configuration.
inline constexpr char kConfigFolder[] = "/etc/uptier";
inline constexpr char kPackagedAgentFile[] = "/etc/uptier/agent.toml";

struct User {
  uid_t id;
  gid_t group;
  std::string home;
};

// Returns the user who ran this program through sudo, if one did.
std::optional<User> UserOfSudo();

absl::Status GiveTo(const User& user, const Path& path);

// Writes a secret that the group of the user `reader` may read too. If this process is not root, or
// there is no such user, it is for its owner alone.
absl::Status WriteSecret(const Path& path, string_view text, const std::string& reader);

// Renames a file to the first free name of PATH.orig, PATH.orig.orig and so on, and returns that.
absl::StatusOr<Path> SetAside(const Path& path);

// Writes a configuration file. One that was there is set aside.
absl::Status ReplaceConfig(const Path& path, string_view text);

absl::Status Systemctl(CommandLine arguments);

}  // namespace uptier
