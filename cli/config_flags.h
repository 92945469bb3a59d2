// The flags of `serve` and `check`: a configuration file, and what overrides it.

#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "service/config/config.h"

namespace uptier {

struct ConfigFlags {
  std::string file;
  InputFiles files;
  std::string state;
  std::string database;
  std::string grpc;
  std::string http;
  std::string interval;
  std::string record;
  std::string tls_certificate;
  std::string tls_private_key;
  bool behind_tls_proxy = false;
  bool accept_shrink = false;

  std::vector<Flag> Flags();

  // Reads the file afresh, and returns it with the flags applied. All paths in the result are
  // absolute.
  absl::StatusOr<Config> Read() const;
};

}  // namespace uptier
