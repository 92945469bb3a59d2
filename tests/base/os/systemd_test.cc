#include "base/os/systemd.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <cstdlib>
#include <string>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(AnnounceReady, WritesToTheSocketThatTheEnvironmentNames) {
  // Binding with no name picks a free abstract one. A sandbox's paths are too long for a socket.
  const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  sockaddr_un address = {.sun_family = AF_UNIX};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(bind(fd, generic, sizeof address.sun_family), 0);
  ASSERT_EQ(getsockname(fd, generic, &size), 0);
  address.sun_path[0] = '@';
  ASSERT_EQ(setenv("NOTIFY_SOCKET", address.sun_path, 1), 0);
  AnnounceReady();
  unsetenv("NOTIFY_SOCKET");
  char message[16] = {};
  recv(fd, message, sizeof message - 1, MSG_DONTWAIT);
  close(fd);
  EXPECT_STREQ(message, "READY=1");
}

}  // namespace
}  // namespace uptier
