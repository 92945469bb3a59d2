// The routes under /v1. All but /v1/upstream are gRPC calls in protobuf's JSON form.

#include <google/protobuf/util/json_util.h>

#include <memory>
#include <string>
#include <vector>

#include "base/format/json_reader.h"
#include "base/text.h"
#include "proto/convert/convert.h"
#include "report/plan_json.h"
#include "service/api/admin_api.h"
#include "service/api/failover_api.h"
#include "service/api/fleet_api.h"
#include "service/api/hint_api.h"
#include "service/api/manifest_api.h"
#include "service/api/origin_api.h"
#include "service/api/overview_api.h"
#include "service/api/probe_api.h"
#include "service/api/traffic_api.h"
#include "service/api/upstream_api.h"
#include "service/http/router.h"
#include "service/planning/plan_feed.h"

namespace uptier {
namespace {

using google::protobuf::Message;

enum class Source : uint8_t { kBody, kQuery, kPath };

// Returns an error if `later` would change what the request acts on: its zone, or a field that the
// path names. Case does not count.
absl::Status CheckAgrees(const Message& earlier, Source source, const Message& later) {
  const google::protobuf::Reflection& fields = *earlier.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> set;
  fields.ListFields(later, &set);
  for (const google::protobuf::FieldDescriptor* field : set) {
    if ((source != Source::kPath && field->name() != "zone") || field->is_repeated() ||
        field->type() != google::protobuf::FieldDescriptor::TYPE_STRING ||
        !fields.HasField(earlier, field))
      continue;
    const auto text_in = [&](const Message& message) { return fields.GetString(message, field); };
    if (FoldCase(text_in(earlier)) != FoldCase(text_in(later))) {
      return BadInput(field->name(), " is ", Quote(text_in(later)), " in the URL, but ",
                      Quote(text_in(earlier)), " elsewhere in the request");
    }
  }
  return absl::OkStatus();
}

absl::Status MergeJson(Source from, const std::string& json, Message& message) {
  const string_view source = from == Source::kBody ? "the body" : "the URL";
  RETURN_IF_ERROR(JsonDocument::Parse(source, json).status());  // For its limits and its messages.
  const std::unique_ptr<Message> parsed(message.New());
  if (const auto status = google::protobuf::util::JsonStringToMessage(json, parsed.get());
      !status.ok()) {
    return BadInput(source, ": ", status.message().as_string());
  }
  RETURN_IF_ERROR(CheckAgrees(message, from, *parsed));
  message.MergeFrom(*parsed);
  return absl::OkStatus();
}

// Fills in `message` from the body, then the query, then the path.
absl::Status ReadRequest(const RoutedRequest& request, Message& message) {
  // A caller with no right to the zone is told so, whatever else is wrong.
  if (const auto zone = request.path.find("zone"); zone != request.path.end())
    RETURN_IF_ERROR(request.caller.RequireZone(zone->second).status());
  if (!Trim(request.http.body).empty()) {
    RETURN_IF_ERROR(MergeJson(Source::kBody, request.http.body, message));
  }
  for (const auto* parameters : {&request.http.query, &request.path}) {
    JsonWriter json;
    json.Object([&] {
      for (const auto& [name, value] : *parameters) {
        if (!value.empty()) json.Field(name, value);
      }
    });
    RETURN_IF_ERROR(MergeJson(parameters == &request.path ? Source::kPath : Source::kQuery,
                              json.text(), message));
  }
  return absl::OkStatus();
}

template <typename Group, typename Request, typename Response>
HttpRoute Bind(std::string method, std::string pattern,
               absl::Status (*handler)(const Group&, const Caller&, const Request&, Response&)) {
  return {std::move(method), std::move(pattern),
          [handler](const RoutedRequest& routed) -> absl::StatusOr<std::string> {
            Request request;
            Response response;
            RETURN_IF_ERROR(ReadRequest(routed, request));
            RETURN_IF_ERROR(handler(routed.parts, routed.caller, request, response));
            return MessageToJson(response);
          }};
}

// Returns the same JSON object for an origin as `uptier plan --format json` prints.
absl::StatusOr<std::string> Upstream(const RoutedRequest& request) {
  const api::QueryParts& parts = request.parts;
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  const HttpRequest& http = request.http;
  ASSIGN_OR_RETURN(const Query query,
                   api::AuthorizeQuery(request.caller, *plan, http.Parameter("ip"),
                                       http.Parameter("zone"), http.Parameter("pop")));
  JsonWriter json;
  json.Object([&] {
    WriteOriginFields(plan->DecideAt(query.edge, query.origin), *plan, query.edge, json);
    json.Field("plan_version", plan->version());
  });
  return json.text();
}

}  // namespace

std::vector<HttpRoute> NativeRoutes() {
  return {
      {"GET", "/v1/upstream", Upstream},
      Bind("GET", "/v1/explain", api::Explain),
      Bind("POST", "/v1/probes", api::ReportProbes),
      Bind("GET", "/v1/zones/{zone}/origins", api::ListOrigins),
      Bind("PUT", "/v1/zones/{zone}/origins/{hostname}", api::SetOrigin),
      Bind("GET", "/v1/zones/{zone}/origins/{hostname}", api::GetOrigin),
      Bind("DELETE", "/v1/zones/{zone}/origins/{hostname}", api::DeleteOrigin),
      Bind("POST", "/v1/zones/{zone}/purge", api::Purge),
      Bind("GET", "/v1/zones/{zone}/progress", api::GetProgress),
      Bind("GET", "/v1/registrations", api::ListRegistrations),
      Bind("POST", "/v1/registrations", api::BatchSetOrigins),
      Bind("GET", "/v1/nodes", api::ListNodes),
      Bind("POST", "/v1/nodes", api::EnrolNode),
      Bind("DELETE", "/v1/nodes/{node}", api::RemoveNode),
      Bind("PUT", "/v1/nodes/{node}/drain", api::DrainNode),
      Bind("DELETE", "/v1/nodes/{node}/drain", api::UndrainNode),
      Bind("GET", "/v1/nodes/{node}/assignment", api::GetAssignment),
      Bind("GET", "/v1/cutover", api::GetCutover),
      Bind("POST", "/v1/cutover", api::SetCutover),
      Bind("PUT", "/v1/cutover/parents", api::ImportParents),
      Bind("GET", "/v1/cutover/preview", api::PreviewCutover),
      Bind("POST", "/v1/zones/{zone}/origins/{hostname}/switch", api::SwitchOrigin),
      Bind("GET", "/v1/health", api::GetHealth),
      Bind("POST", "/v1/reach", api::Reach),
      Bind("POST", "/v1/admissions/{hostname}", api::AdmitOrigin),
      Bind("GET", "/v1/events", api::ListEvents),
      Bind("GET", "/v1/duty", api::GetDuty),
      Bind("POST", "/v1/testimony", api::Testify),
      Bind("GET", "/v1/zone-data", api::GetZoneData),
      Bind("GET", "/v1/traffic", api::GetTraffic),
      Bind("POST", "/v1/traffic", api::ReportTraffic),
      Bind("GET", "/v1/caller", api::GetCaller),
      Bind("GET", "/v1/zones", api::ListZones),
      Bind("GET", "/v1/pops", api::ListPops),
      Bind("GET", "/v1/regions", api::ListRegions),
      Bind("POST", "/v1/zones/{zone}/preview", api::PreviewHint),
      Bind("GET", "/v1/status", api::GetStatus),
      Bind("PUT", "/v1/pins", api::Pin),
      Bind("DELETE", "/v1/pins", api::Unpin),
      Bind("PUT", "/v1/drains/{pop}", api::Drain),
      Bind("DELETE", "/v1/drains/{pop}", api::Undrain),
      Bind("GET", "/v1/manifest", api::ExportManifest),
      Bind("POST", "/v1/manifest", api::ApplyManifest),
      Bind("PUT", "/v1/freeze", api::Freeze),
      Bind("DELETE", "/v1/freeze", api::Unfreeze),
      Bind("POST", "/v1/rollback", api::Rollback),
      Bind("POST", "/v1/replan", api::Replan),
      Bind("POST", "/v1/feeds/{name}/refresh", api::RefreshFeed),
      Bind("GET", "/v1/versions", api::ListVersions),
      Bind("GET", "/v1/moves", api::ListMoves),
      Bind("GET", "/v1/audit", api::ListAudit),
      Bind("GET", "/v1/tokens", api::ListTokens),
      Bind("POST", "/v1/tokens", api::CreateToken),
      Bind("DELETE", "/v1/tokens/{id}", api::RevokeToken),
  };
}

}  // namespace uptier
