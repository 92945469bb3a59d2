// The API handlers for admin.proto, which documents each call.

#pragma once

#include "engine/plan/pins.h"
#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/admin.pb.h"

namespace uptier::api {

// In admin_edits.cc.
absl::Status Pin(const OperatorParts& parts, const Caller& caller, const v1::PinRequest& request,
                 v1::PinResponse& response);
absl::Status Unpin(const OperatorParts& parts, const Caller& caller,
                   const v1::UnpinRequest& request, v1::UnpinResponse& response);
absl::Status Drain(const OperatorParts& parts, const Caller& caller,
                   const v1::DrainRequest& request, v1::DrainResponse& response);
absl::Status Undrain(const OperatorParts& parts, const Caller& caller,
                     const v1::UndrainRequest& request, v1::UndrainResponse& response);
absl::Status Freeze(const OperatorParts& parts, const Caller& caller,
                    const v1::FreezeRequest& request, v1::FreezeResponse& response);
absl::Status Unfreeze(const OperatorParts& parts, const Caller& caller,
                      const v1::UnfreezeRequest& request, v1::UnfreezeResponse& response);
absl::Status Rollback(const OperatorParts& parts, const Caller& caller,
                      const v1::RollbackRequest& request, v1::RollbackResponse& response);

// Returns the request's PoPs as the inventory spells them, or an error if they cannot be a pin.
absl::StatusOr<NamedPin> ParsePin(const v1::PinRequest& request, const Inventory& pops);

// In admin_jobs.cc.
absl::Status Replan(const JobParts& parts, const Caller& caller, const v1::ReplanRequest& request,
                    v1::ReplanResponse& response);
absl::Status RefreshFeed(const JobParts& parts, const Caller& caller,
                         const v1::RefreshFeedRequest& request, v1::RefreshFeedResponse& response);

// In admin_records.cc.
absl::Status ListVersions(const HistoryParts& parts, const Caller& caller,
                          const v1::ListVersionsRequest& request,
                          v1::ListVersionsResponse& response);
absl::Status ListMoves(const HistoryParts& parts, const Caller& caller,
                       const v1::ListMovesRequest& request, v1::ListMovesResponse& response);
absl::Status ListAudit(const HistoryParts& parts, const Caller& caller,
                       const v1::ListAuditRequest& request, v1::ListAuditResponse& response);

// In admin_tokens.cc.
absl::Status CreateToken(const TokenParts& parts, const Caller& caller,
                         const v1::CreateTokenRequest& request, v1::CreateTokenResponse& response);
absl::Status RevokeToken(const TokenParts& parts, const Caller& caller,
                         const v1::RevokeTokenRequest& request, v1::RevokeTokenResponse& response);
absl::Status ListTokens(const TokenParts& parts, const Caller& caller,
                        const v1::ListTokensRequest& request, v1::ListTokensResponse& response);

// In admin_status.cc.
absl::Status GetStatus(const StatusParts& parts, const Caller& caller,
                       const v1::GetStatusRequest& request, v1::GetStatusResponse& response);

// Returns what GetStatus answers, without checking a caller.
v1::GetStatusResponse StatusOf(const StatusParts& parts);

// In admin_metrics.cc. Returns the text that /metrics serves.
std::string MetricsText(const StatusParts& parts);

}  // namespace uptier::api
