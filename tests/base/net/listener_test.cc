#include "base/net/listener.h"

#include <unistd.h>

#include "base/net/tcp.h"
#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(OpenListener, GivesThePortThatItBound) {
  const Listener listener = OpenListener("HTTP", {"127.0.0.1", 0}).value();
  ASSERT_NE(listener.endpoint.port, 0);
  ASSERT_OK(TcpConnection::Open(Loopback(), listener.endpoint.port, absl::Minutes(1)));
  close(listener.fd);
}

TEST(OpenListener, SaysWhatFailedAndWhy) {
  const BoundPort taken;
  const absl::Status status = OpenListener("gRPC", taken.endpoint()).status();
  EXPECT_ERROR(status, "gRPC on " + taken.endpoint().ToString());
  EXPECT_ERROR(status, "in use");
}

}  // namespace
}  // namespace uptier
