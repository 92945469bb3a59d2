#include "service/rpc/health_rpc.h"

#include <algorithm>

#include "service/rpc/grpc_status.h"

namespace uptier {

HealthRpc::Response HealthRpc::StatusOf(const std::string& service) const {
  Response response;
  if (!service.empty() && std::ranges::find(services_, service) == services_.end()) {
    response.set_status(Response::SERVICE_UNKNOWN);
  } else {
    response.set_status(stopping_.HasBeenNotified() ? Response::NOT_SERVING : Response::SERVING);
  }
  return response;
}

grpc::Status HealthRpc::Check(grpc::ServerContext* /*context*/, const Request* request,
                              Response* response) {
  *response = StatusOf(request->service());
  if (response->status() != Response::SERVICE_UNKNOWN) return grpc::Status::OK;
  return {grpc::StatusCode::NOT_FOUND, "there is no such service"};
}

grpc::Status HealthRpc::Watch(grpc::ServerContext* context, const Request* request,
                              grpc::ServerWriter<Response>* writer) {
  // Each watch holds a thread, and anyone may open one, so together they get one caller's share.
  const auto ticket = streams_.Open("health watchers", [](bool /*stalled*/) {});
  if (!ticket.ok()) return ToGrpc(ticket.status());
  writer->Write(StatusOf(request->service()));
  while (!stopping_.WaitForNotificationWithTimeout(absl::Seconds(1))) {
    if (context->IsCancelled()) return grpc::Status::CANCELLED;
  }
  writer->Write(StatusOf(request->service()));
  return grpc::Status::OK;
}

}  // namespace uptier
