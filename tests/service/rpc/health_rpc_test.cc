#include "service/rpc/health_rpc.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(HealthRpc, KnownServicesAreServingUntilTheServerStops) {
  Streams streams(1);
  HealthRpc health(streams, {"known"});
  HealthRpc::Response response;
  const auto check = [&](const char* name) {
    HealthRpc::Request request;
    request.set_service(name);
    return health.Check(nullptr, &request, &response).error_code();
  };
  EXPECT_EQ(check("other"), grpc::StatusCode::NOT_FOUND);
  for (const char* name : {"", "known"}) {
    EXPECT_EQ(check(name), grpc::StatusCode::OK);
    EXPECT_EQ(response.status(), HealthRpc::Response::SERVING);
  }
  health.Stop();
  EXPECT_EQ(check("known"), grpc::StatusCode::OK);
  EXPECT_EQ(response.status(), HealthRpc::Response::NOT_SERVING);
}

}  // namespace
}  // namespace uptier
