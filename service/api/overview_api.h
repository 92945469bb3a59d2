// The API handlers for overview.proto, which documents each call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/overview.pb.h"

namespace uptier::api {

absl::Status GetCaller(const QueryParts& parts, const Caller& caller,
                       const v1::GetCallerRequest& request, v1::GetCallerResponse& response);
absl::Status ListZones(const QueryParts& parts, const Caller& caller,
                       const v1::ListZonesRequest& request, v1::ListZonesResponse& response);
absl::Status ListPops(const QueryParts& parts, const Caller& caller,
                      const v1::ListPopsRequest& request, v1::ListPopsResponse& response);
absl::Status PreviewHint(const QueryParts& parts, const Caller& caller,
                         const v1::PreviewHintRequest& request, v1::PreviewHintResponse& response);

// In overview_pins.cc.
absl::Status ListPins(const QueryParts& parts, const Caller& caller,
                      const v1::ListPinsRequest& request, v1::ListPinsResponse& response);
absl::Status PreviewPin(const QueryParts& parts, const Caller& caller,
                        const v1::PreviewPinRequest& request, v1::PreviewPinResponse& response);

}  // namespace uptier::api
