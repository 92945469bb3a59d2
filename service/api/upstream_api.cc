#include "service/api/upstream_api.h"

#include "proto/convert/convert.h"
#include "service/planning/plan_feed.h"

namespace uptier::api {
namespace {

constexpr int kMaxBatch = 1000;

absl::StatusOr<v1::Origin> Answer(const Caller& caller, const Plan& plan,
                                  const v1::GetUpstreamRequest& request) {
  ASSIGN_OR_RETURN(const Query query,
                   AuthorizeQuery(caller, plan, request.ip(), request.zone(), request.pop()));
  return ToProto(plan.DecideAt(query.edge, query.origin), plan, query.edge);
}

}  // namespace

absl::StatusOr<Query> AuthorizeQuery(const Caller& caller, const Plan& plan, string_view ip,
                                     string_view zone, string_view pop) {
  RETURN_IF_ERROR(caller.RequireReader());
  if (caller.role == Role::kPop && pop.empty()) pop = caller.subject;
  if (caller.role == Role::kZone) {
    if (zone.empty()) zone = caller.subject;
    RETURN_IF_ERROR(caller.RequireZone(zone).status());
  }
  return Query::Parse(ip, zone, pop, plan);
}

absl::Status GetUpstream(const QueryParts& parts, const Caller& caller,
                         const v1::GetUpstreamRequest& request, v1::GetUpstreamResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  ASSIGN_OR_RETURN(*response.mutable_origin(), Answer(caller, *plan, request));
  response.set_plan_version(plan->version());
  return absl::OkStatus();
}

absl::Status BatchGetUpstream(const QueryParts& parts, const Caller& caller,
                              const v1::BatchGetUpstreamRequest& request,
                              v1::BatchGetUpstreamResponse& response) {
  if (request.requests_size() > kMaxBatch) {
    return BadInput("a batch holds at most ", kMaxBatch, " requests");
  }
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  for (const v1::GetUpstreamRequest& one : request.requests()) {
    absl::StatusOr<v1::Origin> origin = Answer(caller, *plan, one);
    if (absl::IsPermissionDenied(origin.status())) return origin.status();
    if (origin.ok()) {
      *response.add_results()->mutable_origin() = *std::move(origin);
    } else {
      response.add_results()->set_error(std::string(origin.status().message()));
    }
  }
  response.set_plan_version(plan->version());
  return absl::OkStatus();
}

absl::Status Explain(const QueryParts& parts, const Caller& caller,
                     const v1::ExplainRequest& request, v1::ExplainResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  ASSIGN_OR_RETURN(const Query query,
                   AuthorizeQuery(caller, *plan, request.ip(), request.zone(), request.pop()));
  Explanation why = uptier::Explain(*plan, query.origin, query.edge);
  // A customer is not told what other zones have done.
  if (caller.role == Role::kZone) {
    why.hinting_zones = 0;
    why.for_customer = true;
  }
  response = ToProto(why, *plan, query.edge);
  return absl::OkStatus();
}

}  // namespace uptier::api
