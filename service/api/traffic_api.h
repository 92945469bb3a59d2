// The API handlers for traffic.proto, which documents each call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier::api {

absl::Status ReportTraffic(const TrafficParts& parts, const Caller& caller,
                           const v1::ReportTrafficRequest& request,
                           v1::ReportTrafficResponse& response);
absl::Status GetTraffic(const TrafficParts& parts, const Caller& caller,
                        const v1::GetTrafficRequest& request, v1::GetTrafficResponse& response);

}  // namespace uptier::api
