// Collects what was wrong with an input that could still be used.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/status.h"

namespace uptier {

// A list of warnings, which counts them by kind and keeps the first few of each, so that a million
// bad rows make a few lines. A *kind* is a source with a noun. Not thread-safe.
class Warnings {
 public:
  static constexpr size_t kExamplesPerKind = 10;

  // Adds a warning that belongs to no kind, and is always kept.
  void Add(std::string message);

  // Counts one `noun` ("row") that was left out of `source`. `message` says where and why.
  void Skipped(string_view source, string_view noun, string_view message);

  // Returns the kept warnings, and after each kind a line such as "probes.csv: skipped 12 rows".
  std::vector<std::string> Lines() const;

 private:
  struct Kind {
    std::string source;
    std::string noun;  // Empty for a warning from Add.
    size_t count = 0;
    std::vector<std::string> examples;
  };

  std::vector<Kind> kinds_;
};

}  // namespace uptier
