// Connects gRPC's generated services to the handlers in service/api/.

#pragma once

#include <grpcpp/grpcpp.h>

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/synchronization/notification.h"
#include "base/endpoint.h"
#include "service/api/admin_api.h"
#include "service/api/authorizer.h"
#include "service/api/failover_api.h"
#include "service/api/fleet_api.h"
#include "service/api/hint_api.h"
#include "service/api/manifest_api.h"
#include "service/api/origin_api.h"
#include "service/api/overview_api.h"
#include "service/api/probe_api.h"
#include "service/api/traffic_api.h"
#include "service/api/upstream_api.h"
#include "service/rpc/acceptor.h"
#include "service/rpc/grpc_status.h"
#include "service/rpc/streams.h"
#include "uptier/v1/admin.grpc.pb.h"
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

// The state that the gRPC services share, and the steps that each call goes through.
struct RpcPort {
  const api::Parts& parts;
  Authorizer& authorizer;
  Streams streams;
  absl::Notification closing;
  std::optional<Acceptor> acceptor;

  static Credentials CredentialsOf(const grpc::ServerContext& context) {
    Credentials credentials;
    const auto& metadata = context.client_metadata();
    if (const auto header = metadata.find("authorization"); header != metadata.end()) {
      credentials.authorization.assign(header->second.begin(), header->second.end());
    }
    if (const auto peer = context.auth_context(); peer != nullptr && peer->IsPeerAuthenticated()) {
      for (const grpc::string_ref& name : peer->FindPropertyValues("x509_common_name")) {
        credentials.certificate_name.assign(name.begin(), name.end());
      }
    }
    return credentials;
  }

  // Returns the client, which gRPC spells as in "ipv6:%5B::1%5D:50000".
  static Acceptor::Client ClientOf(const grpc::ServerContext& context) {
    const std::string peer = context.peer();
    const Endpoint client = Endpoint::Parse(absl::StrReplaceAll(peer.substr(peer.find(':') + 1),
                                                                {{"%5B", "["}, {"%5D", "]"}}))
                                .value_or(Endpoint());
    return {IpAddress::TryParse(client.host).value_or(IpAddress()), client.port};
  }

  // Runs `work` through the Authorizer.
  grpc::Status Run(const grpc::ServerContext& context,
                   absl::FunctionRef<absl::Status(const Caller&)> work,
                   Authorizer::Call call = Authorizer::Call::kUnary) {
    const Acceptor::Client client = ClientOf(context);
    const auto claim_and_work = [&](const Caller& caller) {
      if (acceptor) acceptor->Claim(client, caller.party());
      return work(caller);
    };
    return ToGrpc(authorizer.Run(
        "grpc", CredentialsOf(context), [&] { return client.first.ToString(); }, claim_and_work,
        call));
  }

  // Like Run, but also counts the call as an open stream, which is cancelled if it stalls or its
  // token is revoked.
  grpc::Status RunStream(grpc::ServerContext& context,
                         absl::FunctionRef<absl::Status(const Caller&, Streams::Writer)> work) {
    return Run(
        context,
        [&](const Caller& caller) {
          // The token is checked here too, since a reporter that sends nothing never reaches Check.
          const auto inspect = [&, credentials = CredentialsOf(context)](bool stalled) {
            if (stalled || absl::IsUnauthenticated(authorizer.Identify(credentials).status())) {
              context.TryCancel();
            }
          };
          return streams.Run(caller.subject, inspect,
                             [&](Streams::Writer writer) { return work(caller, writer); });
        },
        Authorizer::Call::kStream);
  }

  // Returns an error if a stream must end: it is cancelled, the port is closing, or its credentials
  // no longer hold.
  absl::Status Check(const grpc::ServerContext& context) const {
    if (context.IsCancelled()) return absl::CancelledError();
    if (closing.HasBeenNotified()) {
      return absl::UnavailableError("the server is closing this port: reconnect");
    }
    return authorizer.Identify(CredentialsOf(context)).status();
  }
};

template <typename Generated, typename Base = typename Generated::Service>
class RpcService : public Base {
 protected:
  // Each of the `handlers` serves the unary method that its request is named after.
  explicit RpcService(RpcPort& port, auto... handlers) : port_(port) { (Serve(handlers), ...); }

  RpcPort& port_;

 private:
  // gRPC reads an ordinary unary method's request before it calls any code of ours. A streamed one
  // is the same on the wire, and lets the caller be authenticated first.
  template <typename Group, typename Request, typename Response>
  void Serve(absl::Status (*handler)(const Group&, const Caller&, const Request&, Response&)) {
    const google::protobuf::Descriptor& type = *Request::descriptor();
    const int method =
        type.file()
            ->pool()
            ->FindServiceByName(Generated::service_full_name())
            ->FindMethodByName(std::string(absl::StripSuffix(type.name(), "Request")))
            ->index();
    const auto serve = [this, handler](grpc::ServerContext* context,
                                       grpc::ServerUnaryStreamer<Request, Response>* stream) {
      google::protobuf::Arena arena;
      Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
      Response& response = *google::protobuf::Arena::CreateMessage<Response>(&arena);
      grpc::Status status = port_.Run(*context, [&](const Caller& caller) -> absl::Status {
        if (!stream->Read(&request)) return BadInput("the request is missing or malformed");
        return handler(port_.parts, caller, request, response);
      });
      if (status.ok()) stream->WriteLast(response, {});
      return status;
    };
    this->MarkMethodStreamed(method,
                             new grpc::internal::StreamedUnaryHandler<Request, Response>(serve));
  }
};

class UpstreamRpc final
    : public RpcService<v1::UpstreamService, v1::UpstreamService::WithSplitStreamingMethod_Watch<
                                                 v1::UpstreamService::Service>> {
 public:
  explicit UpstreamRpc(RpcPort& port)
      : RpcService(port, api::GetUpstream, api::BatchGetUpstream, api::Explain) {}

  // As with the unary methods, the request is read only once the caller is known.
  grpc::Status StreamedWatch(
      grpc::ServerContext* context,
      grpc::ServerSplitStreamer<v1::WatchRequest, v1::WatchResponse>* reader) override {
    return port_.RunStream(*context, [&](const Caller& caller, Streams::Writer watched) {
      v1::WatchRequest request;
      if (!reader->Read(&request)) return BadInput("the request is missing or malformed");
      const auto send = [&](const v1::WatchResponse& chunk) {
        return watched([&] { return reader->Write(chunk); }) ? absl::OkStatus()
                                                             : absl::CancelledError();
      };
      return api::Watch(port_.parts, caller, request,
                        {send, [&] { return port_.Check(*context); }});
    });
  }
};

class ProbeRpc final : public RpcService<v1::ProbeService> {
 public:
  explicit ProbeRpc(RpcPort& port) : RpcService(port) {}

  grpc::Status ReportProbes(grpc::ServerContext* context,
                            grpc::ServerReader<v1::ReportProbesRequest>* reporter,
                            v1::ReportProbesResponse* response) override {
    return port_.RunStream(*context, [&](const Caller& caller, Streams::Writer) {
      RETURN_IF_ERROR(caller.RequireReporter());
      for (v1::ReportProbesRequest request; reporter->Read(&request);) {
        RETURN_IF_ERROR(port_.Check(*context));
        RETURN_IF_ERROR(api::ReportProbes(port_.parts, caller, request, *response));
      }
      return absl::OkStatus();
    });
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
      : RpcService(port, api::GetCaller, api::ListZones, api::ListPops, api::PreviewHint) {}
};

}  // namespace uptier
