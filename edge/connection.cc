#include "edge/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "base/endpoint.h"
#include "base/os/files.h"
#include "base/text.h"
#include "uptier/v1/upstream.grpc.pb.h"

namespace uptier::edge {
namespace {

using google::protobuf::Message;

// A watch is silent while nothing changes, so only pings show that the service has gone.
constexpr int kKeepAliveMs = 20'000;

// With another replica to turn to, one that hangs is left sooner.
constexpr int kQuickKeepAliveMs = 6'000;
constexpr absl::Duration kQuickAnswer = absl::Seconds(3);

// Each file of the API has one service, and names each request after its method.
std::string MethodFor(const Message& request) {
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  return absl::StrCat("/", type.file()->service(0)->full_name(), "/",
                      absl::StripSuffix(type.name(), "Request"));
}

absl::StatusOr<std::string> ReadIfNamed(const std::string& path) {
  return path.empty() ? "" : ReadSmallFile(path);
}

absl::StatusOr<std::string> FindToken(const ConnectionOptions& options) {
  ASSIGN_OR_RETURN(const std::string from_file, ReadIfNamed(options.token_file));
  const string_view token = Trim(options.token_file.empty() ? options.token : from_file);
  if (!std::ranges::all_of(token, absl::ascii_isprint))
    return BadInput("the token must be one line of ASCII");
  return std::string(token);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> MakeCredentials(
    const ConnectionOptions& options, const Endpoint& server) {
  if (options.certificate.empty() != options.private_key.empty()) {
    return BadInput("a client certificate and its key go together");
  }
  if (server.is_loopback() && !options.tls && options.ca_file.empty() &&
      options.certificate.empty()) {
    return grpc::InsecureChannelCredentials();
  }
  grpc::SslCredentialsOptions tls;
  ASSIGN_OR_RETURN(tls.pem_root_certs, ReadIfNamed(options.ca_file));
  ASSIGN_OR_RETURN(tls.pem_cert_chain, ReadIfNamed(options.certificate));
  ASSIGN_OR_RETURN(tls.pem_private_key, ReadIfNamed(options.private_key));
  return grpc::SslCredentials(tls);
}

struct Dialled {
  std::shared_ptr<grpc::Channel> channel;
  std::string token;
  std::string server;
  size_t turn;
};

// Returns false if connecting hangs. A paused process still accepts connections, but never finishes
// the handshake.
bool Answers(grpc::Channel& channel) {
  const auto deadline = absl::ToChronoTime(absl::Now() + kQuickAnswer);
  grpc_connectivity_state state = GRPC_CHANNEL_IDLE;
  while ((state = channel.GetState(/*try_to_connect=*/true)) == GRPC_CHANNEL_IDLE ||
         state == GRPC_CHANNEL_CONNECTING) {
    if (!channel.WaitForStateChange(state, deadline)) return false;
  }
  return true;  // If it has failed, the call will say why.
}

bool IsReplicaFault(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status);
}

}  // namespace

class Connection::Channels {
 public:
  using Work =
      absl::FunctionRef<grpc::Status(const std::shared_ptr<grpc::Channel>&, grpc::ClientContext&)>;

  explicit Channels(ConnectionOptions options) : options_(std::move(options)) {}

  size_t replicas() const { return std::ranges::count(options_.server, ',') + 1; }

  absl::StatusOr<Dialled> Dial(size_t turn) const {
    ASSIGN_OR_RETURN(const std::vector<Endpoint> servers,
                     Annotate(ParseServers(options_.server), "the service's address"));
    const Endpoint& server = servers[turn % servers.size()];
    ASSIGN_OR_RETURN(const auto credentials, MakeCredentials(options_, server));
    ASSIGN_OR_RETURN(std::string token, FindToken(options_));
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(-1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, server.is_loopback() ? 0 : 1);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, replicas() > 1 ? kQuickKeepAliveMs : kKeepAliveMs);
    if (replicas() > 1)
      arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS,
                       static_cast<int>(absl::ToInt64Milliseconds(kQuickAnswer)));
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    // With the shared pool, a new channel would inherit an old back-off.
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    return Dialled{grpc::CreateCustomChannel(server.ToString(), credentials, arguments),
                   std::move(token), server.ToString(), turn};
  }

  absl::Status Run(Work work) {
    grpc::ClientContext context;
    ASSIGN_OR_RETURN(const Dialled dialled, Begin(context));
    if (!dialled.token.empty()) context.AddMetadata("authorization", "Bearer " + dialled.token);
    const grpc::Status result = replicas() == 1 || Answers(*dialled.channel)
                                    ? work(dialled.channel, context)
                                    : grpc::Status(grpc::UNAVAILABLE, "it does not answer");

    const absl::MutexLock lock(&mutex_);
    running_.erase(&context);
    if (!result.ok()) dialled_.reset();
    absl::Status status(static_cast<absl::StatusCode>(result.error_code()), result.error_message());
    if (!IsReplicaFault(status)) return status;
    if (turn_ == dialled.turn) ++turn_;
    return Annotate(status, dialled.server);
  }

  void Close() {
    const absl::MutexLock lock(&mutex_);
    closed_ = true;
    for (grpc::ClientContext* context : running_) context->TryCancel();
  }

 private:
  absl::StatusOr<Dialled> Begin(grpc::ClientContext& context) {
    const absl::MutexLock lock(&mutex_);
    if (closed_) return absl::CancelledError("the connection is closed");
    if (!dialled_) {
      ASSIGN_OR_RETURN(dialled_, Dial(turn_));
    }
    running_.insert(&context);
    return *dialled_;
  }

  const ConnectionOptions options_;
  absl::Mutex mutex_;
  std::optional<Dialled> dialled_ ABSL_GUARDED_BY(mutex_);
  std::set<grpc::ClientContext*> running_ ABSL_GUARDED_BY(mutex_);
  size_t turn_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

absl::StatusOr<std::vector<Endpoint>> ParseServers(string_view servers) {
  std::vector<Endpoint> endpoints;
  for (const string_view text : absl::StrSplit(servers, ',')) {
    ASSIGN_OR_RETURN(endpoints.emplace_back(), Endpoint::Parse(Trim(text)));
  }
  return endpoints;
}

void SilenceGrpc() {
  gpr_set_log_function([](gpr_log_func_args*) {});
}

Connection::Connection(ConnectionOptions options)
    : channels_(std::make_unique<Channels>(std::move(options))) {}

Connection::~Connection() = default;

absl::Status Connection::CheckOptions() const { return channels_->Dial(0).status(); }

absl::Status Connection::Call(const Message& request, Message& response, absl::Duration timeout) {
  const size_t replicas = channels_->replicas();
  const auto attempt = [&](const std::shared_ptr<grpc::Channel>& channel,
                           grpc::ClientContext& context) {
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout / replicas));
    grpc::TemplatedGenericStub<Message, Message> stub(channel);
    grpc::CompletionQueue queue;
    grpc::Status status;
    const auto call = stub.PrepareUnaryCall(&context, MethodFor(request), request, &queue);
    call->StartCall();
    call->Finish(&response, &status, nullptr);
    void* tag = nullptr;
    bool finished = false;
    queue.Next(&tag, &finished);
    return status;
  };
  absl::Status outcome = channels_->Run(attempt);
  for (size_t tried = 1; tried < replicas && IsReplicaFault(outcome); ++tried) {
    const absl::Status next = channels_->Run(attempt);
    // Every error is kept: the last replica may only be dead, where another has said what is wrong.
    outcome = IsReplicaFault(next)
                  ? absl::Status(next.code(), absl::StrCat(outcome.message(), "\n", next.message()))
                  : next;
  }
  return outcome;
}

absl::Status Connection::Watch(const v1::WatchRequest& request,
                               absl::FunctionRef<absl::Status(v1::WatchResponse&)> on_chunk) {
  absl::Status ended;
  ended.Update(channels_->Run(
      [&](const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context) {
        const auto stream = v1::UpstreamService::NewStub(channel)->Watch(&context, request);
        for (v1::WatchResponse chunk; ended.ok() && stream->Read(&chunk);) ended = on_chunk(chunk);
        if (!ended.ok()) context.TryCancel();
        return stream->Finish();
      }));
  return ended.ok() ? absl::UnavailableError("the service ended the watch") : ended;
}

void Connection::Close() { channels_->Close(); }

}  // namespace uptier::edge
