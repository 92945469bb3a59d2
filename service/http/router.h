// Matches each HTTP request to a route, runs the route through the Authorizer, and turns errors
// into replies.

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/format/json_writer.h"
#include "service/api/authorizer.h"
#include "service/http/http_server.h"

namespace uptier {

// A request that has been authenticated and matched to a route.
struct RoutedRequest {
  const api::Parts& parts;
  const Caller& caller;
  const HttpRequest& http;
  std::map<std::string, std::string> path;  // What each {name} of the pattern matched.
};

struct HttpRoute {
  std::string method;
  std::string pattern;  // Such as "/v1/drains/{pop}". The first pattern that matches wins.

  // Handles a request, and returns the reply's JSON body.
  std::function<absl::StatusOr<std::string>(const RoutedRequest&)> handle;
};

// Return the routes that follow Cloudflare's API, and uptier's own.
std::vector<HttpRoute> CloudflareRoutes();
std::vector<HttpRoute> NativeRoutes();

// Returns a successful reply in Cloudflare's JSON envelope. `write_result` writes the `result`
// field, and any fields beside it.
std::string SuccessEnvelope(absl::FunctionRef<void(JsonWriter&)> write_result);

// The handler of the HTTP port. Besides the API's routes it serves the dashboard, /metrics,
// /healthz and /readyz, which need no token. Thread-safe.
class Router {
 public:
  Router(const api::Parts& parts, Authorizer& authorizer);

  HttpResponse Handle(const HttpRequest& request) const;

  // Returns the refusal of a request whose token is missing or bad. It needs no body.
  std::optional<HttpResponse> Screen(const HttpRequest& request) const;

 private:
  HttpResponse Dispatch(const HttpRequest& request) const;

  const api::Parts& parts_;
  Authorizer& authorizer_;
  std::vector<HttpRoute> routes_;
};

}  // namespace uptier
