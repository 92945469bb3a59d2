// Connects gRPC's generated services to the handlers in service/api/.

#pragma once

#include <grpcpp/grpcpp.h>

#include <string>
#include <type_traits>

#include "absl/strings/strip.h"
#include "service/api/admin_api.h"
#include "service/api/enrolment_api.h"
#include "service/api/failover_api.h"
#include "service/api/fleet_api.h"
#include "service/api/hint_api.h"
#include "service/api/manifest_api.h"
#include "service/api/origin_api.h"
#include "service/api/overview_api.h"
#include "service/api/probe_api.h"
#include "service/api/traffic_api.h"
#include "service/api/upstream_api.h"
#include "service/rpc/rpc_port.h"
#include "service/rpc/watch_streams.h"
#include "uptier/v1/admin.grpc.pb.h"
#include "uptier/v1/enrolment.grpc.pb.h"
#include "uptier/v1/failover.grpc.pb.h"
#include "uptier/v1/fleet.grpc.pb.h"
#include "uptier/v1/hints.grpc.pb.h"
#include "uptier/v1/manifest.grpc.pb.h"
#include "uptier/v1/origins.grpc.pb.h"
#include "uptier/v1/overview.grpc.pb.h"
#include "uptier/v1/probes.grpc.pb.h"
#include "uptier/v1/traffic.grpc.pb.h"
#include "uptier/v1/upstream.grpc.pb.h"

namespace uptier {

template <typename Generated>
class RpcService : public Generated::Service {
 protected:
  // Each of the `handlers` serves the unary method that its request is named after.
  explicit RpcService(RpcPort& port, auto... handlers) : port_(port) { (Serve(handlers), ...); }

  // Returns the index of the method that `Request` is named after.
  template <typename Request>
  static int IndexOf() {
    const google::protobuf::Descriptor& type = *Request::descriptor();
    return type.file()
        ->pool()
        ->FindServiceByName(Generated::service_full_name())
        ->FindMethodByName(std::string(absl::StripSuffix(type.name(), "Request")))
        ->index();
  }

  RpcPort& port_;

 private:
  // gRPC reads an ordinary unary method's request before it calls any code of ours. A streamed one
  // is the same on the wire, and lets the caller be authenticated first.
  template <typename Group, typename Request, typename Response>
  void Serve(absl::Status (*handler)(const Group&, const Caller&, const Request&, Response&)) {
    const auto serve = [this, handler](grpc::ServerContext* context,
                                       grpc::ServerUnaryStreamer<Request, Response>* stream) {
      google::protobuf::Arena arena;
      Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
      Response& response = *google::protobuf::Arena::CreateMessage<Response>(&arena);
      grpc::Status status = port_.Run(
          *context,
          [&](const Caller& caller) -> absl::Status {
            if (!stream->Read(&request)) return BadInput("the request is missing or malformed");
            return handler(port_.parts, caller, request, response);
          },
          std::is_same_v<Request, v1::JoinRequest> ? Authorizer::Call::kJoin
                                                   : Authorizer::Call::kUnary);
      if (status.ok()) stream->WriteLast(response, {});
      return status;
    };
    this->MarkMethodStreamed(IndexOf<Request>(),
                             new grpc::internal::StreamedUnaryHandler<Request, Response>(serve));
  }
};

class UpstreamRpc final : public RpcService<v1::UpstreamService> {
 public:
  // As with the unary methods, Watch is marked as streamed, so that its request is read only once
  // the caller is known. Its messages pass as bytes, since watchers share them.
  UpstreamRpc(RpcPort& port, WatchStreams& watches)
      : RpcService(port, api::GetUpstream, api::BatchGetUpstream, api::Explain) {
    MarkMethodStreamed(IndexOf<v1::WatchRequest>(), nullptr);
    MarkMethodRawCallback(
        IndexOf<v1::WatchRequest>(),
        new grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
            [&watches](grpc::CallbackServerContext* context) { return watches.Begin(*context); }));
  }
};

class ProbeRpc final : public RpcService<v1::ProbeService> {
 public:
  explicit ProbeRpc(RpcPort& port) : RpcService(port) {}

  grpc::Status ReportProbes(grpc::ServerContext* context,
                            grpc::ServerReader<v1::ReportProbesRequest>* reporter,
                            v1::ReportProbesResponse* response) override {
    const auto read_all = [&](const Caller& caller) -> absl::Status {
      ASSIGN_OR_RETURN(const auto ticket,
                       port_.OpenStream(*context, caller, port_.streams_with_threads));
      RETURN_IF_ERROR(caller.RequireReporter());
      for (v1::ReportProbesRequest request; reporter->Read(&request);) {
        RETURN_IF_ERROR(port_.Check(*context));
        RETURN_IF_ERROR(api::ReportProbes(port_.parts, caller, request, *response));
      }
      return absl::OkStatus();
    };
    return port_.Run(*context, read_all, Authorizer::Call::kStream);
  }
};

class HintRpc final : public RpcService<v1::HintService> {
 public:
  explicit HintRpc(RpcPort& port)
      : RpcService(port, api::SetHint, api::GetHint, api::DeleteHint, api::ListHints,
                   api::BatchSetHints, api::BatchDeleteHints, api::ListOrigins, api::ListRegions,
                   api::GetSwitch, api::SetSwitch) {}
};

class AdminRpc final : public RpcService<v1::AdminService> {
 public:
  explicit AdminRpc(RpcPort& port)
      : RpcService(port, api::GetStatus, api::Pin, api::Unpin, api::Drain, api::Undrain,
                   api::Freeze, api::Unfreeze, api::Rollback, api::Replan, api::RefreshFeed,
                   api::ListVersions, api::ListMoves, api::ListAudit, api::CreateToken,
                   api::RevokeToken, api::ListTokens) {}
};

class OriginRpc final : public RpcService<v1::OriginService> {
 public:
  explicit OriginRpc(RpcPort& port)
      : RpcService(port, api::SetOrigin, api::GetOrigin, api::DeleteOrigin, api::ListRegistrations,
                   api::BatchSetOrigins, api::Purge, api::GetProgress) {}
};

class ManifestRpc final : public RpcService<v1::ManifestService> {
 public:
  explicit ManifestRpc(RpcPort& port) : RpcService(port, api::ApplyManifest, api::ExportManifest) {}
};

class FleetRpc final : public RpcService<v1::FleetService> {
 public:
  explicit FleetRpc(RpcPort& port)
      : RpcService(port, api::EnrolNode, api::DrainNode, api::UndrainNode, api::RemoveNode,
                   api::ListNodes, api::ImportParents, api::SetCutover, api::GetCutover,
                   api::PreviewCutover, api::GetAssignment, api::ReportNode) {}
};

class EnrolmentRpc final : public RpcService<v1::EnrolmentService> {
 public:
  explicit EnrolmentRpc(RpcPort& port)
      : RpcService(port, api::InviteNode, api::Join, api::RenewCertificate) {}
};

class FailoverRpc final : public RpcService<v1::FailoverService> {
 public:
  explicit FailoverRpc(RpcPort& port)
      : RpcService(port, api::GetDuty, api::Testify, api::SwitchOrigin, api::GetHealth,
                   api::AdmitOrigin, api::Reach, api::ListEvents, api::GetZoneData) {}
};

class TrafficRpc final : public RpcService<v1::TrafficService> {
 public:
  explicit TrafficRpc(RpcPort& port) : RpcService(port, api::ReportTraffic, api::GetTraffic) {}
};

class OverviewRpc final : public RpcService<v1::OverviewService> {
 public:
  explicit OverviewRpc(RpcPort& port)
      : RpcService(port, api::GetCaller, api::ListZones, api::ListPops, api::PreviewHint,
                   api::ListPins, api::PreviewPin) {}
};

}  // namespace uptier
