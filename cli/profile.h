// The client profile: the file in which `uptier init` notes how commands reach the service.

#pragma once

#include <string>

#include "base/os/files.h"

namespace uptier {

struct Profile {
  std::string server;
  std::string ca_file;
  std::string token;

  // Returns $UPTIER_PROFILE, or else .config/uptier/profile.toml in the user's home. Under sudo,
  // that is the user who ran sudo.
  static Path Location();

  // Returns an empty profile if there is no file.
  static absl::StatusOr<Profile> Read();

  absl::Status Write();
};

}  // namespace uptier
