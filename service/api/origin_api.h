// The API handlers for origins.proto, which documents each call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/origins.pb.h"

namespace uptier::api {

inline constexpr int kMaxOriginsPerBatch = 500;
inline constexpr int kMaxPurgesPerCall = 100;

absl::Status SetOrigin(const OriginParts& parts, const Caller& caller,
                       const v1::SetOriginRequest& request, v1::SetOriginResponse& response);
absl::Status GetOrigin(const OriginParts& parts, const Caller& caller,
                       const v1::GetOriginRequest& request, v1::GetOriginResponse& response);
absl::Status DeleteOrigin(const OriginParts& parts, const Caller& caller,
                          const v1::DeleteOriginRequest& request,
                          v1::DeleteOriginResponse& response);
absl::Status ListRegistrations(const OriginParts& parts, const Caller& caller,
                               const v1::ListRegistrationsRequest& request,
                               v1::ListRegistrationsResponse& response);
absl::Status BatchSetOrigins(const OriginParts& parts, const Caller& caller,
                             const v1::BatchSetOriginsRequest& request,
                             v1::BatchSetOriginsResponse& response);
absl::Status Purge(const OriginParts& parts, const Caller& caller, const v1::PurgeRequest& request,
                   v1::PurgeResponse& response);
absl::Status GetProgress(const OriginParts& parts, const Caller& caller,
                         const v1::GetProgressRequest& request, v1::GetProgressResponse& response);

}  // namespace uptier::api
