// An UpstreamService on loopback, which sends each watch the chunks that a test has given it.

#pragma once

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "edge/connection.h"
#include "tests/support/edge/synthetic_plans.h"
#include "uptier/v1/upstream.grpc.pb.h"

namespace uptier::edge {

// Bounds a wait for another thread, so that a failing test ends.
inline constexpr absl::Duration kHangTimeout = absl::Seconds(30);

class FakeUpstream final : public v1::UpstreamService::Service {
 public:
  // `chunks` are in protobuf's text format. Every call ends with `status`.
  explicit FakeUpstream(std::vector<std::string> chunks = {}, grpc::Status status = {})
      : chunks_(std::move(chunks)), status_(std::move(status)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_);
    builder.RegisterService(this);
    server_ = builder.BuildAndStart();
  }

  std::string address() const { return absl::StrCat("127.0.0.1:", port_); }

  // Echoes the caller's authorization header as the origin's id.
  grpc::Status GetUpstream(grpc::ServerContext* context, const v1::GetUpstreamRequest* /*request*/,
                           v1::GetUpstreamResponse* response) override {
    for (const auto& [key, value] : context->client_metadata()) {
      if (key == "authorization") response->mutable_origin()->set_id(value.data(), value.size());
    }
    return status_;
  }

  // Like the real service, leaves out the versions that the watcher already holds.
  grpc::Status Watch(grpc::ServerContext* /*context*/, const v1::WatchRequest* request,
                     grpc::ServerWriter<v1::WatchResponse>* writer) override {
    if (++watches_ == 2) watched_again.Notify();
    for (const std::string& text : chunks_) {
      const v1::WatchResponse chunk = FromText(text);
      if (chunk.plan_version() > request->since_version()) writer->Write(chunk);
    }
    return status_;
  }

  absl::Notification watched_again;  // Notified when a second watch begins.

 private:
  const std::vector<std::string> chunks_;
  const grpc::Status status_;
  std::atomic<int> watches_ = 0;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace uptier::edge
