// The API handlers for hints.proto, which documents each call. GetSwitch and SetSwitch read and
// change zone settings.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/hints.pb.h"

namespace uptier::api {

inline constexpr int kMaxHintsPerZone = 3500;
inline constexpr int kMaxHintsPerBatch = 100;

// In hint_writes.cc.
absl::Status SetHint(const HintParts& parts, const Caller& caller,
                     const v1::SetHintRequest& request, v1::SetHintResponse& response);
absl::Status DeleteHint(const HintParts& parts, const Caller& caller,
                        const v1::DeleteHintRequest& request, v1::DeleteHintResponse& response);
absl::Status BatchSetHints(const HintParts& parts, const Caller& caller,
                           const v1::BatchSetHintsRequest& request,
                           v1::BatchSetHintsResponse& response);
absl::Status BatchDeleteHints(const HintParts& parts, const Caller& caller,
                              const v1::BatchDeleteHintsRequest& request,
                              v1::BatchDeleteHintsResponse& response);
absl::Status SetSwitch(const HintParts& parts, const Caller& caller,
                       const v1::SetSwitchRequest& request, v1::SetSwitchResponse& response);

// In hint_reads.cc.
absl::Status GetHint(const HintParts& parts, const Caller& caller,
                     const v1::GetHintRequest& request, v1::GetHintResponse& response);
absl::Status ListHints(const HintParts& parts, const Caller& caller,
                       const v1::ListHintsRequest& request, v1::ListHintsResponse& response);
absl::Status ListOrigins(const HintParts& parts, const Caller& caller,
                         const v1::ListOriginsRequest& request, v1::ListOriginsResponse& response);
absl::Status ListRegions(const HintParts& parts, const Caller& caller,
                         const v1::ListRegionsRequest& request, v1::ListRegionsResponse& response);
absl::Status GetSwitch(const HintParts& parts, const Caller& caller,
                       const v1::GetSwitchRequest& request, v1::GetSwitchResponse& response);

}  // namespace uptier::api
