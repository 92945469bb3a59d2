// Whole files, read and written so that a crash leaves the old contents or the new.

#pragma once

#include <filesystem>
#include <string>

#include "base/status.h"

namespace uptier {

using Path = std::filesystem::path;

// Who may read a new file or folder.
enum class Access { kOwner, kEveryone };

// Returns the file's contents, or NotFound if it is missing. Symbolic links are followed. A pipe or
// a device, which may never end, is read as by ReadSmallFile.
absl::StatusOr<std::string> ReadFile(const Path& path);

// Like ReadFile, for a token, a key or certificates. Returns an error for a file of over 8 MiB.
absl::StatusOr<std::string> ReadSmallFile(const Path& path);

// Replaces the file atomically. The new contents are durable once this returns. The folder must
// exist.
absl::Status WriteFile(const Path& path, string_view bytes, Access access);

// Renames a finished file or folder into place, durably.
absl::Status MoveIntoPlace(const Path& from, const Path& to);

// Like MoveIntoPlace, but leaves both files as they are if `to` exists.
absl::Status MoveUnlessPresent(const Path& from, const Path& to);

// Makes the folder and its parents, if they are missing.
absl::Status MakeFolder(const Path& path, Access access);

bool Exists(const Path& path);

// A new hidden folder that only its owner can enter. The destructor removes the folder and its
// contents.
class ScratchFolder {
 public:
  static absl::StatusOr<ScratchFolder> MakeIn(const Path& parent);

  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchFolder();

  const Path& path() const { return path_; }

 private:
  explicit ScratchFolder(Path path) : path_(std::move(path)) {}

  Path path_;
};

// An exclusive lock between processes. The system releases it if its holder dies.
class FileLock {
 public:
  // Takes the lock without waiting. Returns AlreadyExists if another holder has it.
  static absl::StatusOr<FileLock> Take(const Path& path);

  FileLock(FileLock&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~FileLock();

 private:
  explicit FileLock(int fd) : fd_(fd) {}

  int fd_;
};

}  // namespace uptier
