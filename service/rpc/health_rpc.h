// The standard gRPC health service.

#pragma once

#include <string>
#include <vector>

#include "absl/synchronization/notification.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "service/rpc/streams.h"

namespace uptier {

// Answers health checks, which need no token. It reports SERVING from the start, since the server
// listens only once it has a plan.
class HealthRpc final : public grpc::health::v1::Health::Service {
 public:
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  HealthRpc(Streams& streams, std::vector<std::string> services)
      : streams_(streams), services_(std::move(services)) {}

  // Tells watchers NOT_SERVING, and ends their streams. Call it once.
  void Stop() { stopping_.Notify(); }

  grpc::Status Check(grpc::ServerContext* context, const Request* request,
                     Response* response) override;
  grpc::Status Watch(grpc::ServerContext* context, const Request* request,
                     grpc::ServerWriter<Response>* writer) override;

 private:
  Response StatusOf(const std::string& service) const;

  Streams& streams_;
  const std::vector<std::string> services_;
  absl::Notification stopping_;
};

}  // namespace uptier
