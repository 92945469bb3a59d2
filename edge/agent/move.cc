#include "edge/agent/move.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "edge/held_plan.h"
#include "uptier/v1/failover.pb.h"
#include "uptier/v1/fleet.pb.h"
#include "uptier/v1/overview.pb.h"

namespace uptier::edge {
namespace {

constexpr absl::Duration kMoveTimeout = absl::Seconds(10);

absl::Status TryAsAgent(const AgentConfig& moved) {
  v1::GetDutyRequest request;
  request.set_node(moved.node);
  request.set_witness(moved.witness);
  request.set_pop(moved.witness.empty() ? moved.pop : "");
  v1::GetDutyResponse response;
  return Connection(moved.service).Call(request, response, kMoveTimeout);
}

// Checks that the node's credentials are for its new PoP. Otherwise the node would be enrolled
// there but unable to call the service.
absl::Status CheckCredentials(const AgentConfig& moved) {
  v1::GetCallerResponse caller;
  RETURN_IF_ERROR(Connection(moved.service).Call(v1::GetCallerRequest(), caller, kMoveTimeout));
  if (caller.role() == "operator" || absl::EqualsIgnoreCase(caller.subject(), moved.pop))
    return absl::OkStatus();
  return BadInput("its credentials there are for ", caller.role(), " ", caller.subject(),
                  ", and not for ", moved.pop);
}

absl::Status EnrolAt(const AgentConfig& config, const AgentConfig& moved,
                     const std::string& operator_token) {
  ASSIGN_OR_RETURN(const HeldPlan plan, LoadSavedPlan(config.saved_plan(), config.pop));
  const auto self = std::ranges::find_if(plan.fleet.nodes(), [&](const v1::Fleet::Node& node) {
    return absl::EqualsIgnoreCase(node.name(), config.node);
  });
  if (self == plan.fleet.nodes().end())
    return BadInput("the saved plan does not have this node's address");
  v1::EnrolNodeRequest request;
  request.set_node(self->name());
  request.set_pop(moved.pop);
  request.set_ip(self->ip());
  request.set_port(self->port());
  request.set_weight(self->weight());
  ConnectionOptions as_operator = moved.service;
  as_operator.token = operator_token;
  as_operator.token_file.clear();
  v1::EnrolNodeResponse response;
  return Connection(as_operator).Call(request, response, kMoveTimeout);
}

}  // namespace

absl::Status PrepareMove(const AgentConfig& config, const AgentConfig& moved,
                         const std::string& operator_token) {
  absl::Status status = TryAsAgent(moved);
  if (!moved.witness.empty() || (!absl::IsNotFound(status) && !absl::IsPermissionDenied(status)))
    return status;
  RETURN_IF_ERROR(CheckCredentials(moved));
  if (operator_token.empty()) {
    return BadInput(status.message(), ": enrol it there in ", moved.pop,
                    ", or set UPTIER_TOKEN to that service's operator token");
  }
  RETURN_IF_ERROR(Annotate(EnrolAt(config, moved, operator_token), "cannot enrol it there"));
  return TryAsAgent(moved);
}

absl::Status CommitMove(const AgentConfig& moved) {
  RETURN_IF_ERROR(MakeFolder(moved.state, Access::kEveryone));
  return WriteFile(moved.move_mark(), moved.chosen, Access::kEveryone);
}

}  // namespace uptier::edge
