// A small HTTP server over libmicrohttpd.

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "base/endpoint.h"
#include "base/status.h"
#include "service/http/slow_clients.h"

struct MHD_Daemon;

namespace uptier {

struct HttpRequest {
  std::string method;
  std::string path;  // Percent-decoded.
  std::map<std::string, std::string> query;
  std::string authorization;
  std::string peer;  // The client's address.
  std::string body;
  bool body_too_large = false;  // If set, `body` is incomplete: refuse the request.

  // Returns the query parameter `name`, or "" if it is absent.
  string_view Parameter(const std::string& name) const;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::map<std::string, std::string> headers = {{"Content-Type", "application/json"}};
};

struct HttpOptions {
  Endpoint listen;
  size_t max_body_bytes = size_t{1} << 20;
  size_t max_connections = 512;
  absl::Duration request_timeout = absl::Seconds(10);  // For a whole request to arrive.
  // The TLS certificate and key, in PEM. If they are empty, the server speaks plain HTTP.
  std::string certificate;
  std::string private_key;
};

// Serves HTTP from Start until it is destroyed. Each connection has a thread, so a handler may
// block without holding up other clients, and must be thread-safe.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // Gets a request that has a body, before the body is read. If it returns a refusal, the body is
  // not kept and the handler is not called.
  using Screen = std::function<std::optional<HttpResponse>(const HttpRequest&)>;

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(HttpOptions options, Handler handler,
                                                           Screen screen = nullptr);

  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  // Stops the server, and waits for running handlers.
  ~HttpServer();

  // Returns the listening address, with the port that was actually bound.
  const Endpoint& endpoint() const { return options_.listen; }

 private:
  struct Callbacks;

  HttpServer(HttpOptions options, Handler handler, Screen screen)
      : options_(std::move(options)), handler_(std::move(handler)), screen_(std::move(screen)) {}

  HttpOptions options_;
  SlowClients slow_clients_{options_.request_timeout, options_.max_connections};
  Handler handler_;
  Screen screen_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace uptier
