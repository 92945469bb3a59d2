#include "edge/connection.h"

#include <string>

#include "tests/edge/fake_upstream.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

// Returns the authorization header that the service received.
absl::StatusOr<std::string> CallThrough(Connection& connection) {
  v1::GetUpstreamResponse response;
  RETURN_IF_ERROR(connection.Call(v1::GetUpstreamRequest(), response, kHangTimeout));
  return response.origin().id();
}

TEST(Connection, CheckOptionsSaysWhatIsWrong) {
  FakeUpstream service;
  const std::string server = service.address();
  EXPECT_ERROR(Connection({server + ",:x"}).CheckOptions(), "address");
  EXPECT_ERROR(Connection({server, "a\nb"}).CheckOptions(), "one line");
  EXPECT_ERROR(Connection({.server = server, .certificate = "c"}).CheckOptions(), "together");
}

TEST(Connection, TurnsToTheNextReplicaOnlyIfTheFirstIsAtFault) {
  FakeUpstream unavailable({}, {grpc::UNAVAILABLE, "stopping"});
  FakeUpstream refusing({}, {grpc::PERMISSION_DENIED, "no"});
  FakeUpstream sound;
  Connection failing_over({unavailable.address() + ", " + sound.address(), "secret"});
  EXPECT_EQ(CallThrough(failing_over).value_or(""), "Bearer secret");
  Connection refused({refusing.address() + "," + sound.address()});
  EXPECT_TRUE(absl::IsPermissionDenied(CallThrough(refused).status()));
}

TEST(Connection, MakesNoCallOnceItIsClosed) {
  FakeUpstream service;
  Connection connection({service.address()});
  ASSERT_OK(CallThrough(connection));
  connection.Close();
  EXPECT_TRUE(absl::IsCancelled(CallThrough(connection).status()));
}

TEST(Connection, AWatchAlwaysEndsWithAnError) {
  FakeUpstream service({"plan_version: 1"});
  Connection connection({service.address()});
  EXPECT_TRUE(absl::IsUnavailable(connection.Watch({}, [](auto&) { return absl::OkStatus(); })));
  EXPECT_EQ(connection.Watch({}, [](auto&) { return BadInput("unusable"); }), BadInput("unusable"));
}

}  // namespace
}  // namespace uptier::edge
