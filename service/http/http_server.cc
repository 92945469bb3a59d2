#include "service/http/http_server.h"

#include <microhttpd.h>
#include <netdb.h>

#include <array>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/net/listener.h"

namespace uptier {
namespace {

// The timeout for a client that has stopped reading. SlowClients handles those that stop writing.
constexpr absl::Duration kLongestStalledReply = absl::Seconds(30);

// Connections beyond the limit, for new clients to use while those that make room are closing.
constexpr size_t kSpareConnections = 64;

std::string PeerAddress(MHD_Connection* connection) {
  const sockaddr* address =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
  const socklen_t size = address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

int SocketOf(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

string_view Header(MHD_Connection* connection, const char* name) {
  return absl::NullSafeStringView(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name));
}

MHD_Result AddParameter(void* request, MHD_ValueKind /*kind*/, const char* key, size_t key_size,
                        const char* value, size_t value_size) {
  static_cast<HttpRequest*>(request)->query[std::string(key, key_size)] =
      value == nullptr ? "" : std::string(value, value_size);
  return MHD_YES;
}

HttpRequest ReadHead(MHD_Connection* connection, const char* method, const char* path) {
  HttpRequest request = {.method = method,
                         .path = path,
                         .authorization = std::string(Header(connection, "Authorization")),
                         .peer = PeerAddress(connection)};
  MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, AddParameter, &request);
  return request;
}

MHD_Result Send(MHD_Connection* connection, HttpResponse response) {
  MHD_Response* reply = MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                                        MHD_RESPMEM_MUST_COPY);
  response.headers["X-Content-Type-Options"] = "nosniff";
  for (const auto& [name, value] : response.headers) {
    MHD_add_response_header(reply, name.c_str(), value.c_str());
  }
  const MHD_Result result = MHD_queue_response(connection, response.status, reply);
  MHD_destroy_response(reply);
  return result;
}

}  // namespace

struct HttpServer::Callbacks {
  // A client reads a refusal only once it has sent its body, so a body of up to this many times the
  // limit is taken and dropped. A larger one is refused at once.
  static constexpr size_t kDrainedBodies = 32;

  struct Exchange {
    HttpRequest request;
    size_t received = 0;
    std::optional<HttpResponse> refusal;
  };

  // Called when the headers are in, for each piece of the body, and once more at its end.
  static MHD_Result OnRequest(void* self, MHD_Connection* connection, const char* path,
                              const char* method, const char* /*version*/, const char* piece,
                              size_t* piece_size, void** state) {
    HttpServer& server = *static_cast<HttpServer*>(self);
    const size_t limit = server.options_.max_body_bytes;
    const bool first_call = *state == nullptr;
    if (first_call) *state = new Exchange{ReadHead(connection, method, path)};
    auto& [request, received, refusal] = *static_cast<Exchange*>(*state);

    if (first_call) {
      size_t declared = 0;
      request.body_too_large = absl::SimpleAtoi(Header(connection, "Content-Length"), &declared) &&
                               declared > kDrainedBodies * limit;
      if (!request.body_too_large) return MHD_YES;
    } else if (const size_t size = std::exchange(*piece_size, 0); size > 0) {
      if (received == 0 && server.screen_) refusal = server.screen_(request);
      received += size;
      request.body_too_large = received > limit;
      if (!request.body_too_large && !refusal) request.body.append(piece, size);
      return received > kDrainedBodies * limit ? MHD_NO : MHD_YES;
    }
    server.slow_clients_.Enter(SlowClients::Phase::kHandling, SocketOf(connection));
    HttpResponse response = refusal ? *std::move(refusal) : server.handler_(request);
    server.slow_clients_.Enter(SlowClients::Phase::kReplying, SocketOf(connection));
    return Send(connection, std::move(response));
  }

  static void OnConnection(void* self, MHD_Connection* connection, void** /*state*/,
                           MHD_ConnectionNotificationCode code) {
    SlowClients& clients = static_cast<HttpServer*>(self)->slow_clients_;
    code == MHD_CONNECTION_NOTIFY_STARTED ? clients.Add(SocketOf(connection))
                                          : clients.Forget(SocketOf(connection));
  }

  static void OnDone(void* self, MHD_Connection* connection, void** state,
                     MHD_RequestTerminationCode /*code*/) {
    static_cast<HttpServer*>(self)->slow_clients_.Enter(SlowClients::Phase::kAwaitingRequest,
                                                        SocketOf(connection));
    delete static_cast<Exchange*>(std::exchange(*state, nullptr));
  }
};

string_view HttpRequest::Parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? string_view() : found->second;
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(HttpOptions options, Handler handler,
                                                              Screen screen) {
  ASSIGN_OR_RETURN(const Listener listener, OpenListener("HTTP", options.listen));
  options.listen = listener.endpoint;
  std::unique_ptr<HttpServer> server(
      new HttpServer(std::move(options), std::move(handler), std::move(screen)));

  HttpOptions& kept = server->options_;
  unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
  std::vector<MHD_OptionItem> items = {
      {MHD_OPTION_LISTEN_SOCKET, listener.fd},
      {MHD_OPTION_CONNECTION_LIMIT,
       static_cast<intptr_t>(kept.max_connections + kSpareConnections)},
      {MHD_OPTION_CONNECTION_TIMEOUT,
       absl::ToInt64Seconds(std::max(kept.request_timeout, kLongestStalledReply))},
      {MHD_OPTION_NOTIFY_COMPLETED, reinterpret_cast<intptr_t>(&Callbacks::OnDone), server.get()},
      {MHD_OPTION_NOTIFY_CONNECTION, reinterpret_cast<intptr_t>(&Callbacks::OnConnection),
       server.get()},
  };
  if (!kept.certificate.empty()) {
    flags |= MHD_USE_TLS;
    items.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, kept.certificate.data()});
    items.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, kept.private_key.data()});
    items.push_back(
        {MHD_OPTION_HTTPS_PRIORITIES, 0, const_cast<char*>("NORMAL:-VERS-TLS1.0:-VERS-TLS1.1")});
  }
  items.push_back({MHD_OPTION_END});
  server->daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, &Callbacks::OnRequest,
                                     server.get(), MHD_OPTION_ARRAY, items.data(), MHD_OPTION_END);
  if (server->daemon_ == nullptr) {
    return absl::UnavailableError(
        "cannot start the HTTP server: is its certificate of a usual kind?");
  }
  return server;
}

HttpServer::~HttpServer() {
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

}  // namespace uptier
