// The calls of upstream.proto, which documents them.

#pragma once

#include <functional>

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "service/api/query.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier::api {

// A zone may ask only about itself. A zone's or a PoP's own name is implied where it is left out.
absl::StatusOr<Query> AuthorizeQuery(const Caller& caller, const Plan& plan, string_view ip,
                                     string_view zone, string_view pop);

absl::Status GetUpstream(const QueryParts& parts, const Caller& caller,
                         const v1::GetUpstreamRequest& request, v1::GetUpstreamResponse& response);
absl::Status BatchGetUpstream(const QueryParts& parts, const Caller& caller,
                              const v1::BatchGetUpstreamRequest& request,
                              v1::BatchGetUpstreamResponse& response);
absl::Status Explain(const QueryParts& parts, const Caller& caller,
                     const v1::ExplainRequest& request, v1::ExplainResponse& response);

// One watcher's connection.
struct WatchStream {
  // May block for as long as the reader is slow.
  std::function<absl::Status(const v1::WatchResponse&)> send;
  // An error ends the watch. It is asked a few times a second.
  std::function<absl::Status()> check;
};

// In watch.cc. Returns only when the stream fails.
absl::Status Watch(const WatchParts& parts, const Caller& caller, const v1::WatchRequest& request,
                   const WatchStream& stream);

}  // namespace uptier::api
