// The API handlers for upstream.proto, which documents each call. Watch is in watch.h.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "service/api/query.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier::api {

// Returns the parsed query, if the caller may ask it. A zone may ask only about itself. For a zone
// or a PoP, an empty `zone` or `pop` means the caller's own.
absl::StatusOr<Query> AuthorizeQuery(const Caller& caller, const Plan& plan, string_view ip,
                                     string_view zone, string_view pop);

absl::Status GetUpstream(const QueryParts& parts, const Caller& caller,
                         const v1::GetUpstreamRequest& request, v1::GetUpstreamResponse& response);
absl::Status BatchGetUpstream(const QueryParts& parts, const Caller& caller,
                              const v1::BatchGetUpstreamRequest& request,
                              v1::BatchGetUpstreamResponse& response);
absl::Status Explain(const QueryParts& parts, const Caller& caller,
                     const v1::ExplainRequest& request, v1::ExplainResponse& response);

}  // namespace uptier::api
