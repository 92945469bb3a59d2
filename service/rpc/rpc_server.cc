#include "service/rpc/rpc_server.h"

#include <grpc/support/log.h>

#include <algorithm>
#include <thread>

#include "absl/time/clock.h"
#include "base/net/listener.h"
#include "base/os/log.h"
#include "service/rpc/health_rpc.h"
#include "service/rpc/rpc_services.h"

namespace uptier {
namespace {

constexpr absl::Duration kStallCheckInterval = absl::Seconds(30);
constexpr absl::Duration kGracePeriod = absl::Seconds(2);
constexpr int kKeepAliveMs = 60'000;
constexpr int kLeastClientPingMs = 5'000;
constexpr int kIdleMs = 300'000;
constexpr int kHandshakeMs = 10'000;
constexpr size_t kBufferBytes = size_t{1} << 30;
// By default gRPC keeps two idle threads, and under load would start and end one for most calls.
constexpr int kIdleThreadsKept = 32;

std::shared_ptr<grpc::ServerCredentials> MakeCredentials(const TlsMaterial& tls) {
  if (tls.certificate.empty()) return grpc::InsecureServerCredentials();
  // A client certificate is optional here. Customers have none, and the Authorizer requires one of
  // PoPs.
  grpc::SslServerCredentialsOptions options(tls.pop_ca.empty()
                                                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                                : GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.pop_ca;
  options.pem_key_cert_pairs.push_back({tls.private_key, tls.certificate});
  return grpc::SslServerCredentials(options);
}

// Returns the limit on the streams that hold a thread, which are all but Watch.
int64_t ThreadedStreamLimit(const ListenConfig& listen) {
  constexpr int64_t kMostThreadedStreams = 2048;
  return std::min(listen.max_streams, kMostThreadedStreams);
}

void SetLimits(const ListenConfig& listen, grpc::ServerBuilder& builder) {
  grpc::ResourceQuota quota;
  quota.Resize(kBufferBytes)
      .SetMaxThreads(static_cast<int>(
          std::min<int64_t>(ThreadedStreamLimit(listen) + listen.max_connections, INT32_MAX)));
  builder.SetResourceQuota(quota);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kIdleThreadsKept);
  builder.SetMaxReceiveMessageSize(static_cast<int>(listen.max_body_bytes));

  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             static_cast<int>(listen.max_connections));
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMs);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastClientPingMs);
}

class RunningRpcServer final : public RpcServer {
 public:
  RunningRpcServer(const ListenConfig& listen, const api::Parts& parts, Authorizer& authorizer)
      : port_{parts, authorizer, Streams(listen.max_streams),
              Streams(ThreadedStreamLimit(listen))} {}

  ~RunningRpcServer() override {
    port_.closing.Notify();
    health_.Stop();
    if (port_.acceptor) port_.acceptor->Stop();
    if (server_ != nullptr) server_->Shutdown(absl::ToChronoTime(absl::Now() + kGracePeriod));
    if (watchdog_.joinable()) watchdog_.join();
  }

  absl::Status Listen(const ListenConfig& listen, const TlsMaterial& tls) {
    gpr_set_log_function([](gpr_log_func_args* entry) {
      Log(Level::kWarning, "grpc", {{"message", entry->message}});
    });
    grpc::ServerBuilder builder;
    SetLimits(listen, builder);
    handover_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        MakeCredentials(tls));
    builder.RegisterService(&upstream_)
        .RegisterService(&probes_)
        .RegisterService(&hints_)
        .RegisterService(&admin_)
        .RegisterService(&origins_)
        .RegisterService(&manifests_)
        .RegisterService(&fleet_)
        .RegisterService(&enrolment_)
        .RegisterService(&failover_)
        .RegisterService(&overview_)
        .RegisterService(&traffic_)
        .RegisterService(&health_);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return absl::InternalError("cannot start the gRPC server");
    ASSIGN_OR_RETURN(const Listener listener, OpenListener("gRPC", listen.grpc));
    endpoint_ = listener.endpoint;
    port_.acceptor.emplace(
        listener.fd, listen.max_streams + listen.max_connections,
        [this, listener_fd = listener.fd](int fd) {
          accepting_.WaitForNotification();
          grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection = {
              listener_fd, fd};
          handover_->HandleNewConnection(&connection);
        });
    accepting_.Notify();
    watchdog_ = std::thread([this] {
      while (!port_.closing.WaitForNotificationWithTimeout(kStallCheckInterval)) {
        port_.watches.CheckAll();
        port_.streams_with_threads.CheckAll();
      }
    });
    return absl::OkStatus();
  }

  Endpoint endpoint() const override { return endpoint_; }

 private:
  Endpoint endpoint_;
  RpcPort port_;
  WatchStreams watches_{port_};
  UpstreamRpc upstream_{port_, watches_};
  ProbeRpc probes_{port_};
  HintRpc hints_{port_};
  AdminRpc admin_{port_};
  OriginRpc origins_{port_};
  ManifestRpc manifests_{port_};
  FleetRpc fleet_{port_};
  EnrolmentRpc enrolment_{port_};
  FailoverRpc failover_{port_};
  OverviewRpc overview_{port_};
  TrafficRpc traffic_{port_};
  HealthRpc health_{
      port_.streams_with_threads,
      {v1::UpstreamService::service_full_name(), v1::ProbeService::service_full_name(),
       v1::HintService::service_full_name(), v1::AdminService::service_full_name(),
       v1::OriginService::service_full_name(), v1::FleetService::service_full_name(),
       v1::EnrolmentService::service_full_name(), v1::FailoverService::service_full_name(),
       v1::OverviewService::service_full_name(), v1::TrafficService::service_full_name(),
       v1::ManifestService::service_full_name()}};
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> handover_;
  absl::Notification accepting_;  // No call may begin until `port_` has its acceptor.
  std::thread watchdog_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const ListenConfig& listen,
                                                            const TlsMaterial& tls,
                                                            const api::Parts& parts,
                                                            Authorizer& authorizer) {
  auto server = std::make_unique<RunningRpcServer>(listen, parts, authorizer);
  RETURN_IF_ERROR(server->Listen(listen, tls));
  return server;
}

}  // namespace uptier
