// The fixture of the API handlers' tests: a running service on the files of examples/synthetic.

#pragma once

#include <google/protobuf/util/json_util.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "base/text.h"
#include "service/api/caller.h"
#include "service/api/upstream_api.h"
#include "service/api/watch.h"
#include "service/config/config_file.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

// In the example, 192.0.2.7 is nearest LHR, and zone shop has a hint of Singapore for kAnycast.
class ExampleServiceTest : public testing::Test {
 protected:
  static constexpr char kAnycast[] = "203.0.113.10";
  static constexpr char kShop[] = "www.shop.example";
  static constexpr char kBlog[] = "www.blog.example";

  static Caller AsOperator() { return {Role::kOperator, "", "admin"}; }
  static Caller As(Role role, const std::string& subject) { return {role, subject, "a token"}; }

  ExampleServiceTest() {
    UseExample(service.config.files);
    service.Start();
  }

  // Reloads the service with these settings, which are in the configuration file's syntax.
  void Configure(const std::string& settings) {
    const Config old = std::exchange(service.config, ParseConfig("settings", settings).value());
    service.config.state = old.state;
    service.config.database = old.database;
    service.config.lease = old.lease;
    service.config.admin_token_sha256 = old.admin_token_sha256;
    service.config.fetch_enabled = false;
    UseExample(service.config.files);
    ASSERT_OK(service.Reload());
  }

  // Calls a handler directly, as the gRPC port does. The request is in protobuf's JSON form.
  template <typename Group, typename Request, typename Response>
  absl::StatusOr<Response> Call(absl::Status (*handler)(const Group&, const Caller&, const Request&,
                                                        Response&),
                                const std::string& json, const Caller& caller = AsOperator()) {
    Response response;
    RETURN_IF_ERROR(handler(service.parts(), caller, FromJson<Request>(json), response));
    return response;
  }

  // Watches, and makes the next of `edits` after each complete update. Returns all the chunks.
  std::vector<v1::WatchResponse> Watch(const std::string& json,
                                       const std::vector<std::function<void()>>& edits = {},
                                       const Caller& caller = AsOperator()) {
    std::vector<v1::WatchResponse> chunks;
    api::SharedUpdates updates(service.parts());
    api::Watcher watcher =
        api::Watcher::Open(updates, caller, FromJson<v1::WatchRequest>(json)).value();
    for (size_t done = 0; done <= edits.size(); ++done) {
      if (done > 0) edits[done - 1]();
      EXPECT_TRUE(watcher.IsBehind()) << "an edit changed nothing";
      while (watcher.IsBehind()) chunks.emplace_back().ParseFromString(*watcher.Next().value());
    }
    return chunks;
  }

  // Returns an origin's basis, primary and fallback: "hint SIN HKG", or just "spread".
  std::string Tiers(string_view origin, string_view zone = "") const {
    const JsonReply reply = service.Get(absl::StrCat("/v1/upstream?ip=", origin, "&zone=", zone));
    return std::string(
        Trim(absl::StrCat(reply["/basis"], " ", reply["/primary"], " ", reply["/fallback"])));
  }

  // Returns the explanation on one line.
  std::string Explanation(string_view origin, string_view zone = "",
                          string_view token = kAdminToken) const {
    const std::string text =
        service.Ok(absl::StrCat("GET /v1/explain?ip=", origin, "&zone=", zone), "", token)["/text"];
    return absl::StrJoin(absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty()), " ");
  }

  uint64_t Version() const { return std::stoull(service.Get("/v1/status")["/plan_version"]); }

  void SetHint(string_view zone, string_view ip, string_view aws_region) const {
    service.Ok(absl::Substitute("PUT /client/v4/zones/$0/origin/cloud_regions/$1", zone, ip),
               absl::Substitute(R"({"origin_ip": "$0", "vendor": "aws", "region": "$1"})", ip,
                                aws_region));
  }

  // Registers a named origin with one member.
  JsonReply Register(string_view zone, string_view hostname, string_view member,
                     string_view token = kAdminToken) const {
    return service.Http(absl::Substitute("PUT /v1/zones/$0/origins/$1", zone, hostname),
                        absl::Substitute(R"({"members": [{"name": "$0"}]})", member), token);
  }

  // Returns the elements of a JSON array that repeats `element`.
  static std::string Repeated(const std::string& element, size_t count) {
    return absl::StrJoin(std::vector(count, element), ",");
  }

  template <typename Message>
  static Message FromJson(const std::string& json) {
    Message message;
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &message).ok()) << json;
    return message;
  }

  SimulatedClock clock;
  TestService service{clock};

 private:
  static void UseExample(InputFiles& files) {
    const Path folder = std::filesystem::absolute("examples/synthetic");
    files.pops = folder / "pops.csv";
    files.probes = folder / "probes.csv";
    files.hints = folder / "hints.csv";
    files.ranges = {folder / "ranges"};
  }
};

}  // namespace uptier
