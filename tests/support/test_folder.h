// A folder for one test's files, which is removed when the test ends.

#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/os/files.h"

namespace uptier {

class TestFolder {
 public:
  const Path& path() const { return scratch_.path(); }

  // Writes a file into the folder, and returns the file's path.
  std::string Write(const std::string& name, string_view text) const {
    EXPECT_EQ(WriteFile(path() / name, text, Access::kOwner), absl::OkStatus());
    return path() / name;
  }

 private:
  ScratchFolder scratch_ = ScratchFolder::MakeIn(testing::TempDir()).value();
};

}  // namespace uptier
