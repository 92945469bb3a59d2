#include "service/http/router.h"

#include <optional>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "service/api/admin_api.h"
#include "service/config/setup.h"
#include "service/http/dashboard.h"
#include "service/replication/replica.h"

namespace uptier {
namespace {

// An error's code is this plus its HTTP status, except for the one that Cloudflare documents.
constexpr int kErrorCodeBase = 10'000;
constexpr int kZoneFullCode = 1164;

std::optional<std::map<std::string, std::string>> Match(string_view pattern, string_view path) {
  const std::vector<string_view> wanted = absl::StrSplit(pattern, '/', absl::SkipEmpty());
  const std::vector<string_view> given = absl::StrSplit(path, '/', absl::SkipEmpty());
  if (wanted.size() != given.size()) return std::nullopt;
  std::map<std::string, std::string> values;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].front() == '{') {
      values.emplace(wanted[i].substr(1, wanted[i].size() - 2), given[i]);
    } else if (wanted[i] != given[i]) {
      return std::nullopt;
    }
  }
  return values;
}

HttpResponse Failure(int status, string_view message, int code = 0) {
  JsonWriter json;
  json.Object([&] {
    json.Field("success", false);
    json.Array("errors", [&] {
      json.Object([&] {
        json.Field("code", code != 0 ? code : kErrorCodeBase + status);
        json.Field("message", IsUtf8(message) ? std::string(message) : Quote(message));
      });
    });
    json.Array("messages", [] {});
    json.Key("result");
    json.Null();
  });
  HttpResponse response = {status, json.text()};
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  if (status == 429) response.headers["Retry-After"] = "1";
  return response;
}

HttpResponse Failure(const absl::Status& error) {
  switch (error.code()) {
    case absl::StatusCode::kInvalidArgument:
      return Failure(400, error.message());
    case absl::StatusCode::kUnauthenticated:
      return Failure(401, error.message());
    case absl::StatusCode::kPermissionDenied:
      return Failure(403, error.message());
    case absl::StatusCode::kOutOfRange:
      return Failure(403, error.message(), kZoneFullCode);
    case absl::StatusCode::kNotFound:
      return Failure(404, error.message());
    case absl::StatusCode::kAlreadyExists:
      return Failure(409, error.message());
    case absl::StatusCode::kResourceExhausted:
      return Failure(429, error.message());
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kUnavailable:
      return Failure(503, error.message());
    default:
      return Failure(500, error.message());
  }
}

HttpResponse PlainText(int status, std::string body) {
  return {status, std::move(body), {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}};
}

}  // namespace

std::string SuccessEnvelope(absl::FunctionRef<void(JsonWriter&)> write_result) {
  JsonWriter json;
  json.Object([&] {
    json.Field("success", true);
    json.Array("errors", [] {});
    json.Array("messages", [] {});
    write_result(json);
  });
  return json.text();
}

Router::Router(const api::Parts& parts, Authorizer& authorizer)
    : parts_(parts), authorizer_(authorizer), routes_(NativeRoutes()) {
  for (HttpRoute& route : CloudflareRoutes()) routes_.push_back(std::move(route));
}

HttpResponse Router::Handle(const HttpRequest& request) const {
  const api::StatusParts& status = parts_;
  if (request.body_too_large) {
    return Failure(413,
                   absl::StrCat("the body is larger than the limit of ",
                                Count(status.setup.Get()->config.listen.max_body_bytes, "byte")));
  }
  if (request.method == "GET" || request.method == "HEAD") {
    if (std::optional<HttpResponse> file = DashboardFile(request.path)) return *std::move(file);
    if (request.path == "/metrics") return PlainText(200, api::MetricsText(status));
    if (request.path == "/healthz") return PlainText(200, "ok\n");
    if (request.path == "/readyz") {
      if (status.stopping.HasBeenNotified()) return PlainText(503, "stopping\n");
      if (status.replica.state().turned_away)
        return PlainText(503, "the database takes no writes\n");
      return status.replica.cut_off() ? PlainText(503, "cut off from the database\n")
                                      : PlainText(200, "ready\n");
    }
  }
  return Dispatch(request);
}

std::optional<HttpResponse> Router::Screen(const HttpRequest& request) const {
  if (authorizer_.Identify({request.authorization}).ok()) return std::nullopt;
  // Run counts the failure, and limits its rate.
  const absl::Status status = authorizer_.Run(
      "http", {request.authorization}, [&] { return request.peer; },
      [](const Caller&) { return absl::OkStatus(); });
  return status.ok() ? std::nullopt : std::optional(Failure(status));
}

HttpResponse Router::Dispatch(const HttpRequest& request) const {
  string_view pattern;
  std::vector<string_view> allowed;
  for (const HttpRoute& route : routes_) {
    const auto values = Match(route.pattern, request.path);
    if (!values || (!pattern.empty() && route.pattern != pattern)) continue;
    pattern = route.pattern;
    allowed.emplace_back(route.method);
    if (route.method != request.method) continue;

    HttpResponse response;
    const absl::Status status = authorizer_.Run(
        "http", {request.authorization}, [&] { return request.peer; },
        [&](const Caller& caller) -> absl::Status {
          ASSIGN_OR_RETURN(response.body, route.handle({parts_, caller, request, *values}));
          return absl::OkStatus();
        });
    response.headers["Cache-Control"] = "no-store";
    return status.ok() ? response : Failure(status);
  }
  if (allowed.empty()) return Failure(404, "there is no route " + Quote(request.path));
  HttpResponse response = Failure(405, "this route takes " + absl::StrJoin(allowed, ", "));
  response.headers["Allow"] = absl::StrJoin(allowed, ", ");
  return response;
}

}  // namespace uptier
