// What stat() says of a file, from which the table's reader and writer each see that it has
// changed.

#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <string>

namespace uptier::table {

// It is all zeros for a file that is not there.
struct FileState {
  uint64_t inode = 0;
  uint64_t links = 0;  // A file that another has replaced has none.
  uint64_t size = 0;
  std::chrono::nanoseconds changed{};  // Since the Unix epoch.

  static FileState Of(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? From(status) : FileState();
  }
  static FileState Of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 ? From(status) : FileState();
  }

  bool operator==(const FileState&) const = default;

 private:
  static FileState From(const struct stat& status) {
    return {status.st_ino, status.st_nlink, static_cast<uint64_t>(status.st_size),
            std::chrono::seconds(status.st_ctim.tv_sec) +
                std::chrono::nanoseconds(status.st_ctim.tv_nsec)};
  }
};

}  // namespace uptier::table
