#include "base/os/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/text.h"
#include "base/timestamp.h"

namespace uptier {
namespace {

constexpr size_t kBytesQuoted = 600;

// A file in memory that holds a child's output. Unlike a pipe, it never blocks the child, and never
// keeps us waiting for a daemon that inherits it.
class Capture {
 public:
  Capture() = default;
  Capture(const Capture&) = delete;
  ~Capture() { close(fd_); }

  int fd() const { return fd_; }

  std::string Text() const {
    std::string text(std::max<off_t>(0, lseek(fd_, 0, SEEK_END)), '\0');
    text.resize(std::max<ssize_t>(0, pread(fd_, text.data(), text.size(), 0)));
    return text;
  }

 private:
  const int fd_ = memfd_create("output", MFD_CLOEXEC);
};

absl::StatusOr<pid_t> Spawn(CommandLine command, const Capture& out, const Capture& errors) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, out.fd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.fd(), STDERR_FILENO);

  // The child must not inherit the signals that we block or ignore.
  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return child;
  return absl::NotFoundError(absl::StrCat("cannot run ", command[0], ": ", std::strerror(error)));
}

std::string TailOf(string_view text) {
  text = Trim(text);
  if (text.size() > kBytesQuoted) text.remove_prefix(text.size() - kBytesQuoted);
  std::string words = absl::StrJoin(absl::StrSplit(text, '\n', absl::SkipWhitespace()), "; ");
  std::ranges::replace_if(words, std::not_fn(absl::ascii_isprint), '?');
  return words;
}

}  // namespace

absl::StatusOr<std::string> RunProgram(const CommandLine& command, absl::Duration timeout) {
  const Capture out;
  const Capture errors;
  ASSIGN_OR_RETURN(const pid_t child, Spawn(command, out, errors));

  const std::string name = absl::StrCat("`", absl::StrJoin(command, " "), "`");
  int status = 0;
  for (const absl::Time deadline = absl::Now() + timeout; waitpid(child, &status, WNOHANG) == 0;) {
    if (absl::Now() > deadline) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      return absl::DeadlineExceededError(absl::StrCat(name, " took over ", FormatAge(timeout)));
    }
    absl::SleepFor(absl::Milliseconds(5));
  }
  if (status == 0) return out.Text();
  const std::string output = absl::StrCat(TailOf(errors.Text()), " ", TailOf(out.Text()));
  return absl::FailedPreconditionError(absl::StrCat(name, " failed: ", Trim(output)));
}

}  // namespace uptier
