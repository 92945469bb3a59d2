// The API handlers for fleet.proto, which documents each call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier::api {

// In fleet_nodes.cc.
absl::Status EnrolNode(const OperatorParts& parts, const Caller& caller,
                       const v1::EnrolNodeRequest& request, v1::EnrolNodeResponse& response);
absl::Status DrainNode(const OperatorParts& parts, const Caller& caller,
                       const v1::DrainNodeRequest& request, v1::DrainNodeResponse& response);
absl::Status UndrainNode(const OperatorParts& parts, const Caller& caller,
                         const v1::UndrainNodeRequest& request, v1::UndrainNodeResponse& response);
absl::Status RemoveNode(const EnrolmentParts& parts, const Caller& caller,
                        const v1::RemoveNodeRequest& request, v1::RemoveNodeResponse& response);
absl::Status ListNodes(const OperatorParts& parts, const Caller& caller,
                       const v1::ListNodesRequest& request, v1::ListNodesResponse& response);

// In fleet_cutover.cc.
absl::Status ImportParents(const OperatorParts& parts, const Caller& caller,
                           const v1::ImportParentsRequest& request,
                           v1::ImportParentsResponse& response);
absl::Status SetCutover(const OperatorParts& parts, const Caller& caller,
                        const v1::SetCutoverRequest& request, v1::SetCutoverResponse& response);
absl::Status GetCutover(const OperatorParts& parts, const Caller& caller,
                        const v1::GetCutoverRequest& request, v1::GetCutoverResponse& response);
absl::Status PreviewCutover(const TrafficParts& parts, const Caller& caller,
                            const v1::PreviewCutoverRequest& request,
                            v1::PreviewCutoverResponse& response);

// In fleet_agents.cc.
absl::Status GetAssignment(const AgentParts& parts, const Caller& caller,
                           const v1::GetAssignmentRequest& request,
                           v1::GetAssignmentResponse& response);
absl::Status ReportNode(const AgentParts& parts, const Caller& caller,
                        const v1::ReportNodeRequest& request, v1::ReportNodeResponse& response);

}  // namespace uptier::api
