// Sends each HTTP request through the gate to its route, and turns errors into replies.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/format/json_writer.h"
#include "service/api/authorizer.h"
#include "service/http/http_server.h"

namespace uptier {

struct RoutedRequest {
  const api::Parts& parts;
  const Caller& caller;
  const HttpRequest& http;
  std::map<std::string, std::string> path;  // What each {name} of the pattern matched.
};

struct HttpRoute {
  std::string method;
  std::string pattern;  // Such as "/v1/drains/{pop}". The first pattern that matches wins.
  std::function<absl::StatusOr<std::string>(const RoutedRequest&)> handle;  // Gives the JSON body.
};

// The routes that follow Cloudflare's API, and uptier's own.
std::vector<HttpRoute> CloudflareRoutes();
std::vector<HttpRoute> NativeRoutes();

// Cloudflare's envelope around a success. `write_result` writes `result`, and anything beside it.
std::string SuccessEnvelope(absl::FunctionRef<void(JsonWriter&)> write_result);

// Thread-safe.
class Router {
 public:
  Router(const api::Parts& parts, Authorizer& authorizer);

  HttpResponse Handle(const HttpRequest& request) const;

 private:
  HttpResponse Dispatch(const HttpRequest& request) const;

  const api::Parts& parts_;
  Authorizer& authorizer_;
  std::vector<HttpRoute> routes_;
};

}  // namespace uptier
