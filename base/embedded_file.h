// A file that is built into the binary. bazel/embed.bzl generates lists of these files.

#pragma once

#include <string_view>

namespace uptier {

struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

}  // namespace uptier
