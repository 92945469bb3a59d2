// The API handlers for failover.proto, which documents each call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/failover.pb.h"

namespace uptier::api {

// In failover_witnesses.cc. GetDuty returns a witness's check assignments, Testify takes its check
// results, and Reach runs an ad hoc check.
absl::Status GetDuty(const AgentParts& parts, const Caller& caller,
                     const v1::GetDutyRequest& request, v1::GetDutyResponse& response);
absl::Status Testify(const AgentParts& parts, const Caller& caller,
                     const v1::TestifyRequest& request, v1::TestifyResponse& response);
absl::Status Reach(const AgentParts& parts, const Caller& caller, const v1::ReachRequest& request,
                   v1::ReachResponse& response);

// In failover_status.cc.
absl::Status GetHealth(const StatusParts& parts, const Caller& caller,
                       const v1::GetHealthRequest& request, v1::GetHealthResponse& response);

// Returns what the operator should look into, a sentence for each.
std::vector<std::string> Alerts(const StatusParts& parts);

// In failover_zones.cc.
absl::Status GetZoneData(const WatchParts& parts, const Caller& caller,
                         const v1::GetZoneDataRequest& request, v1::GetZoneDataResponse& response);

// In origin_api.cc.
absl::Status AdmitOrigin(const OriginParts& parts, const Caller& caller,
                         const v1::AdmitOriginRequest& request, v1::AdmitOriginResponse& response);
absl::Status SwitchOrigin(const OriginParts& parts, const Caller& caller,
                          const v1::SwitchOriginRequest& request,
                          v1::SwitchOriginResponse& response);

// In admin_records.cc.
absl::Status ListEvents(const HistoryParts& parts, const Caller& caller,
                        const v1::ListEventsRequest& request, v1::ListEventsResponse& response);

}  // namespace uptier::api
