#include "service/rpc/rpc_server.h"

#include <grpcpp/grpcpp.h>

#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"
#include "uptier/v1/upstream.grpc.pb.h"

namespace uptier {
namespace {

class RpcServerTest : public testing::Test {
 protected:
  RpcServerTest() { service.Start(); }

  absl::StatusOr<std::unique_ptr<RpcServer>> Listen(const Endpoint& endpoint) const {
    return RpcServer::Start({.grpc = endpoint, .max_body_bytes = 1000}, {}, service.parts(),
                            service.service().authorizer());
  }

  SimulatedClock clock;
  TestService service{clock};
};

TEST_F(RpcServerTest, AnswersACallWithATokenAndGivesEachRefusalItsCode) {
  const std::unique_ptr<RpcServer> server = Listen({"127.0.0.1", 0}).value();
  const auto stub = v1::UpstreamService::NewStub(
      grpc::CreateChannel(server->endpoint().ToString(), grpc::InsecureChannelCredentials()));
  v1::GetUpstreamResponse response;
  const auto ask = [&](const std::string& ip, const std::string& token) {
    grpc::ClientContext context;
    context.AddMetadata("authorization", "Bearer " + token);
    v1::GetUpstreamRequest request;
    request.set_ip(ip);
    return stub->GetUpstream(&context, request, &response).error_code();
  };
  EXPECT_EQ(ask("198.18.0.1", kAdminToken), grpc::StatusCode::OK);
  EXPECT_EQ(response.origin().primary(), "IAD");
  EXPECT_EQ(ask("198.18.0.1", "wrong"), grpc::StatusCode::UNAUTHENTICATED);
  EXPECT_EQ(ask("not an address", kAdminToken), grpc::StatusCode::INVALID_ARGUMENT);
  EXPECT_EQ(ask(std::string(2000, 'a'), kAdminToken), grpc::StatusCode::RESOURCE_EXHAUSTED);
}

TEST_F(RpcServerTest, SaysWhichPortIsTaken) {
  const std::unique_ptr<RpcServer> first = Listen({"127.0.0.1", 0}).value();
  EXPECT_ERROR(Listen(first->endpoint()), first->endpoint().ToString());
}

TEST_F(RpcServerTest, RefusesABadTokenWithoutWaitingForTheRequest) {
  const std::unique_ptr<RpcServer> server = Listen({"127.0.0.1", 0}).value();
  const auto channel =
      grpc::CreateChannel(server->endpoint().ToString(), grpc::InsecureChannelCredentials());
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
  // A streaming call to a unary method, so that it can begin and send nothing.
  const std::unique_ptr<grpc::ClientReaderWriter<v1::GetUpstreamRequest, v1::GetUpstreamResponse>>
      call(grpc::internal::
               ClientReaderWriterFactory<v1::GetUpstreamRequest, v1::GetUpstreamResponse>::Create(
                   channel.get(),
                   {"/uptier.v1.UpstreamService/GetUpstream",
                    grpc::internal::RpcMethod::BIDI_STREAMING},
                   &context));
  EXPECT_EQ(call->Finish().error_code(), grpc::StatusCode::UNAUTHENTICATED);
}

}  // namespace
}  // namespace uptier
