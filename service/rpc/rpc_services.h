// Connects gRPC's generated services to the handlers in service/api/.

#pragma once

#include <grpcpp/grpcpp.h>

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/notification.h"
#include "service/api/admin_api.h"
#include "service/api/authorizer.h"
#include "service/api/failover_api.h"
#include "service/api/fleet_api.h"
#include "service/api/hint_api.h"
#include "service/api/origin_api.h"
#include "service/api/overview_api.h"
#include "service/api/probe_api.h"
#include "service/api/upstream_api.h"
#include "service/rpc/grpc_status.h"
#include "service/rpc/streams.h"
#include "uptier/v1/admin.grpc.pb.h"
#include "uptier/v1/failover.grpc.pb.h"
#include "uptier/v1/fleet.grpc.pb.h"
#include "uptier/v1/hints.grpc.pb.h"
#include "uptier/v1/origins.grpc.pb.h"
#include "uptier/v1/overview.grpc.pb.h"
#include "uptier/v1/probes.grpc.pb.h"
#include "uptier/v1/upstream.grpc.pb.h"

namespace uptier {

// The state that the gRPC services share, and the steps that each call goes through.
struct RpcPort {
  const api::Parts& parts;
  Authorizer& authorizer;
  Streams streams;
  absl::Notification closing;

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

  // Runs `work` through the Authorizer.
  grpc::Status Run(const grpc::ServerContext& context,
                   absl::FunctionRef<absl::Status(const Caller&)> work) const {
    const auto address = [&] {
      const std::string peer = context.peer();
      return peer.substr(0, peer.rfind(':'));
    };
    return ToGrpc(authorizer.Run("grpc", CredentialsOf(context), address, work));
  }

  // Like Run, but also counts the call as an open stream, which is cancelled if it stalls or its
  // token is revoked.
  grpc::Status RunStream(grpc::ServerContext& context,
                         absl::FunctionRef<absl::Status(const Caller&, Streams::Writer)> work) {
    return Run(context, [&](const Caller& caller) {
      // The token is checked here too, since a reporter that sends nothing never reaches Check.
      const auto inspect = [&, credentials = CredentialsOf(context)](bool stalled) {
        if (stalled || absl::IsUnauthenticated(authorizer.Identify(credentials).status())) {
          context.TryCancel();
        }
      };
      return streams.Run(caller.subject, inspect,
                         [&](Streams::Writer writer) { return work(caller, writer); });
    });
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

template <typename Generated>
class RpcService : public Generated::Service {
 public:
  explicit RpcService(RpcPort& port) : port_(port) {}

 protected:
  RpcPort& port_;
};

// Defines a unary method that calls the handler of the same name.
#define UPTIER_UNARY(Method)                                                            \
  grpc::Status Method(grpc::ServerContext* context, const v1::Method##Request* request, \
                      v1::Method##Response* response) override {                        \
    return port_.Run(*context, [&](const Caller& caller) {                              \
      return api::Method(port_.parts, caller, *request, *response);                     \
    });                                                                                 \
  }

class UpstreamRpc final : public RpcService<v1::UpstreamService> {
 public:
  using RpcService::RpcService;

  UPTIER_UNARY(GetUpstream)
  UPTIER_UNARY(BatchGetUpstream)
  UPTIER_UNARY(Explain)

  grpc::Status Watch(grpc::ServerContext* context, const v1::WatchRequest* request,
                     grpc::ServerWriter<v1::WatchResponse>* reader) override {
    return port_.RunStream(*context, [&](const Caller& caller, Streams::Writer watched) {
      const auto send = [&](const v1::WatchResponse& chunk) {
        return watched([&] { return reader->Write(chunk); }) ? absl::OkStatus()
                                                             : absl::CancelledError();
      };
      return api::Watch(port_.parts, caller, *request,
                        {send, [&] { return port_.Check(*context); }});
    });
  }
};

class ProbeRpc final : public RpcService<v1::ProbeService> {
 public:
  using RpcService::RpcService;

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
  using RpcService::RpcService;

  UPTIER_UNARY(SetHint)
  UPTIER_UNARY(GetHint)
  UPTIER_UNARY(DeleteHint)
  UPTIER_UNARY(ListHints)
  UPTIER_UNARY(BatchSetHints)
  UPTIER_UNARY(BatchDeleteHints)
  UPTIER_UNARY(ListOrigins)
  UPTIER_UNARY(ListRegions)
  UPTIER_UNARY(GetSwitch)
  UPTIER_UNARY(SetSwitch)
};

class AdminRpc final : public RpcService<v1::AdminService> {
 public:
  using RpcService::RpcService;

  UPTIER_UNARY(GetStatus)
  UPTIER_UNARY(Pin)
  UPTIER_UNARY(Unpin)
  UPTIER_UNARY(Drain)
  UPTIER_UNARY(Undrain)
  UPTIER_UNARY(Freeze)
  UPTIER_UNARY(Unfreeze)
  UPTIER_UNARY(Rollback)
  UPTIER_UNARY(Replan)
  UPTIER_UNARY(RefreshFeed)
  UPTIER_UNARY(ListVersions)
  UPTIER_UNARY(ListMoves)
  UPTIER_UNARY(ListAudit)
  UPTIER_UNARY(CreateToken)
  UPTIER_UNARY(RevokeToken)
  UPTIER_UNARY(ListTokens)
};

class OriginRpc final : public RpcService<v1::OriginService> {
 public:
  using RpcService::RpcService;

  UPTIER_UNARY(SetOrigin)
  UPTIER_UNARY(GetOrigin)
  UPTIER_UNARY(DeleteOrigin)
  UPTIER_UNARY(ListRegistrations)
  UPTIER_UNARY(BatchSetOrigins)
  UPTIER_UNARY(Purge)
  UPTIER_UNARY(GetProgress)
};

class FleetRpc final : public RpcService<v1::FleetService> {
 public:
  using RpcService::RpcService;

  UPTIER_UNARY(EnrolNode)
  UPTIER_UNARY(DrainNode)
  UPTIER_UNARY(UndrainNode)
  UPTIER_UNARY(RemoveNode)
  UPTIER_UNARY(ListNodes)
  UPTIER_UNARY(ImportParents)
  UPTIER_UNARY(SetCutover)
  UPTIER_UNARY(GetCutover)
  UPTIER_UNARY(PreviewCutover)
  UPTIER_UNARY(GetAssignment)
  UPTIER_UNARY(ReportNode)
};

class FailoverRpc final : public RpcService<v1::FailoverService> {
 public:
  using RpcService::RpcService;

  UPTIER_UNARY(GetDuty)
  UPTIER_UNARY(Testify)
  UPTIER_UNARY(SwitchOrigin)
  UPTIER_UNARY(GetHealth)
  UPTIER_UNARY(AdmitOrigin)
  UPTIER_UNARY(Reach)
  UPTIER_UNARY(ListEvents)
  UPTIER_UNARY(GetZoneData)
};

class OverviewRpc final : public RpcService<v1::OverviewService> {
 public:
  using RpcService::RpcService;

  UPTIER_UNARY(GetCaller)
  UPTIER_UNARY(ListZones)
  UPTIER_UNARY(ListPops)
  UPTIER_UNARY(PreviewHint)
};

#undef UPTIER_UNARY

}  // namespace uptier
