#include "base/os/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "absl/cleanup/cleanup.h"

namespace uptier {
namespace {

// Returns the failure that errno describes.
absl::Status SystemError(const Path& path, string_view action) {
  const int error = errno;
  const std::string message = absl::StrCat(path.string(), ": cannot ", action,
                                           " it: ", std::generic_category().message(error));
  return error == ENOENT ? absl::NotFoundError(message) : absl::UnavailableError(message);
}

Path FolderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// A rename would put a plain file in the place of a device, a pipe or a socket.
absl::Status CheckReplaceable(const Path& path) {
  if (std::error_code ignored; !std::filesystem::is_other(path, ignored)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(path.string(), ": cannot replace it: it is not a regular file"));
}

// Returns the file that a symbolic link leads to, so that writing leaves the link alone.
Path BehindLink(const Path& path) {
  std::error_code error;
  if (!std::filesystem::is_symlink(path, error)) return path;
  const Path target = std::filesystem::canonical(path, error);
  return error ? path : target;
}

absl::Status Sync(const Path& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const absl::Cleanup closer = [fd] { close(fd); };
  return fd >= 0 && fsync(fd) == 0 ? absl::OkStatus() : SystemError(path, "flush");
}

constexpr size_t kSmallFileBytes = size_t{8} << 20;

absl::StatusOr<std::string> ReadUpTo(size_t max_bytes, const Path& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return SystemError(path, "open");
  const absl::Cleanup closer = [fd] { close(fd); };
  std::string bytes;
  std::array<char, 1 << 16> chunk{};
  while (const ssize_t size = read(fd, chunk.data(), chunk.size())) {
    if (size < 0 && errno != EINTR) return SystemError(path, "read");
    if (size > 0) bytes.append(chunk.data(), size);
    if (bytes.size() > max_bytes)
      return BadInput(path.string(), ": it is larger than the limit of ", max_bytes >> 20, " MiB");
  }
  return bytes;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const Path& path) {
  std::error_code ignored;
  return ReadUpTo(is_other(path, ignored) ? kSmallFileBytes : SIZE_MAX, path);
}

absl::StatusOr<std::string> ReadSmallFile(const Path& path) {
  return ReadUpTo(kSmallFileBytes, path);
}

absl::Status WriteFile(const Path& path, string_view bytes, Access access) {
  RETURN_IF_ERROR(CheckReplaceable(path));
  const Path target = BehindLink(path);
  // The temporary file is hidden, so that a reader of the folder skips it.
  std::string temporary = FolderOf(target) / ("." + target.filename().string() + ".XXXXXX");
  const int fd = mkostemp(temporary.data(), O_CLOEXEC);
  if (fd < 0) return SystemError(path, "write");
  const absl::Cleanup remover = [&] {
    close(fd);
    unlink(temporary.c_str());
  };
  if (access == Access::kEveryone && fchmod(fd, 0644) != 0) return SystemError(path, "share");
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return SystemError(path, "write");
    if (written > 0) bytes.remove_prefix(written);
  }
  return MoveIntoPlace(temporary, target);
}

absl::Status MoveIntoPlace(const Path& from, const Path& to) {
  RETURN_IF_ERROR(CheckReplaceable(to));
  RETURN_IF_ERROR(Sync(from));
  if (rename(from.c_str(), to.c_str()) != 0) return SystemError(to, "replace");
  return Sync(FolderOf(to));
}

absl::Status MoveUnlessPresent(const Path& from, const Path& to) {
  RETURN_IF_ERROR(Sync(from));
  if (link(from.c_str(), to.c_str()) != 0)
    return errno == EEXIST ? absl::OkStatus() : SystemError(to, "create");
  unlink(from.c_str());
  return Sync(FolderOf(to));
}

absl::Status MakeFolder(const Path& path, Access access) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error) && access == Access::kOwner) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  }
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat(path.string(), ": cannot make the folder: ", error.message()));
}

bool Exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

absl::StatusOr<ScratchFolder> ScratchFolder::MakeIn(const Path& parent) {
  std::string path = parent / ".uptier-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return SystemError(parent, "write to");
  return ScratchFolder(path);
}

ScratchFolder::~ScratchFolder() {
  if (std::error_code ignored; !path_.empty()) std::filesystem::remove_all(path_, ignored);
}

absl::StatusOr<FileLock> FileLock::Take(const Path& path) {
  FileLock lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock.fd_ >= 0 && flock(lock.fd_, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return SystemError(path, "lock");
  return absl::AlreadyExistsError(
      absl::StrCat(FolderOf(path).string(), ": another uptier is using this folder"));
}

FileLock::~FileLock() {
  if (fd_ >= 0) close(fd_);
}

}  // namespace uptier
