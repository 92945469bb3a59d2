// A Watch stream as an agent opens it, with a connection of its own and no thread.

#pragma once

#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <atomic>
#include <string>

#include "absl/synchronization/notification.h"
#include "edge/connection.h"
#include "google/protobuf/empty.pb.h"
#include "uptier/v1/upstream.grpc.pb.h"

namespace uptier::bench {

// It receives every byte, but parses only a chunk's own fields, and not its sites and nodes. Real
// agents do that on processors of their own.
class WatchingAgent final : private grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  // With a `since_version` of 0, it reads the whole plan.
  WatchingAgent(const edge::ConnectionOptions& options, const std::string& pop,
                uint64_t since_version) {
    v1::WatchRequest request;
    request.set_pop(pop);
    request.set_since_version(since_version);
    request.set_sites(true);
    request.set_skip_addresses(true);
    request.set_purge_logs(true);
    request.set_fleet_states(true);
    const grpc::Slice bytes(request.SerializeAsString());
    request_ = grpc::ByteBuffer(&bytes, 1);

    grpc::ChannelArguments own_connection;
    own_connection.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    own_connection.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    context_.AddMetadata("authorization", "Bearer " + options.token);
    context_.set_wait_for_ready(true);
    grpc::GenericStub(grpc::CreateCustomChannel(options.server, grpc::InsecureChannelCredentials(),
                                                own_connection))
        .PrepareBidiStreamingCall(&context_, "/uptier.v1.UpstreamService/Watch", {}, this);
    StartWriteLast(&request_, {});
    StartRead(&chunk_);
    StartCall();
  }

  ~WatchingAgent() override {
    context_.TryCancel();
    ended_.WaitForNotification();
  }

  uint64_t version() const { return version_; }
  bool ended() const { return ended_.HasBeenNotified(); }

 private:
  void OnReadDone(bool ok) override {
    google::protobuf::Empty chunk;
    if (!ok ||
        !grpc::SerializationTraits<google::protobuf::Empty>::Deserialize(&chunk_, &chunk).ok())
      return;
    const google::protobuf::UnknownFieldSet& fields =
        chunk.GetReflection()->GetUnknownFields(chunk);
    uint64_t version = 0;
    for (int i = 0; i < fields.field_count(); ++i) {
      const google::protobuf::UnknownField& field = fields.field(i);
      if (field.number() == v1::WatchResponse::kPlanVersionFieldNumber) version = field.varint();
      if (field.number() == v1::WatchResponse::kCompleteFieldNumber) version_ = version;
    }
    StartRead(&chunk_);
  }

  void OnDone(const grpc::Status& /*status*/) override { ended_.Notify(); }

  grpc::ClientContext context_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer chunk_;
  std::atomic<uint64_t> version_ = 0;
  absl::Notification ended_;
};

}  // namespace uptier::bench
