#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/os/clock.h"
#include "proto/convert/convert.h"
#include "service/agents/node_status_table.h"
#include "service/api/fleet_api.h"
#include "service/api/node_tokens.h"
#include "service/api/operator_edit.h"
#include "service/planning/publisher.h"
#include "store/store.h"

namespace uptier::api {
namespace {

constexpr char kLacksWithoutModule[] =
    "nginx or Varnish reloads for changes, purges the hostname for a prefix or tag purge or past "
    "1,000 URLs, purges hard for soft, and serves no wildcard; Traffic Server is not steered";

absl::Status EditNode(const OperatorParts& parts, const Caller& caller, const std::string& action,
                      const std::string& name, auto& response,
                      absl::FunctionRef<absl::Status(Node&, OperatorState&)> edit) {
  return EditOperatorState(parts, caller, action, name, response,
                           [&](OperatorState& operator_state, const Measurements&) -> absl::Status {
                             Nodes& nodes = operator_state.deployment.nodes;
                             ASSIGN_OR_RETURN(const Node* node, RequireNode(name, nodes));
                             return edit(nodes.at(node->name), operator_state);
                           });
}

absl::Status SetDrained(const OperatorParts& parts, const Caller& caller, const std::string& name,
                        bool drained, auto& response) {
  return EditNode(parts, caller, drained ? "node.drain" : "node.undrain", name, response,
                  [&](Node& node, OperatorState& operator_state) {
                    // A node that still reports a fault will be marked again.
                    if (!drained) operator_state.health.sick_nodes.erase(node.name);
                    node.drained = drained;
                    return absl::OkStatus();
                  });
}

absl::Status OwnedByFile(const Node& node) {
  return BadInput("node ", node.name,
                  " is listed in the nodes file: edit that, and reload the service");
}

std::string Note(const NodeReport& report) {
  std::vector<string_view> notes;
  if (report.bypassed) notes.emplace_back("bypassed");
  if (!report.fault.empty()) notes.emplace_back(report.fault);
  if (!report.warning.empty()) notes.emplace_back(report.warning);
  if (!report.error.empty()) notes.emplace_back(report.error);
  return absl::StrJoin(notes, "; ");
}

}  // namespace

absl::Status EnrolNode(const OperatorParts& parts, const Caller& caller,
                       const v1::EnrolNodeRequest& request, v1::EnrolNodeResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  Node node = {
      .name = request.node(), .pop = request.pop(), .weight = std::max(request.weight(), 1U)};
  ASSIGN_OR_RETURN(node.address, IpAddress::Parse(request.ip()));
  if (request.port() != 0) node.port = request.port();
  ASSIGN_OR_RETURN(node, Normalize(node, parts.publisher.plan()->pops()));
  response.set_node(node.name);

  const std::string detail = absl::StrCat(node.name, " in ", node.pop, " at ",
                                          node.endpoint().ToString(), ", weight ", node.weight);
  return EditOperatorState(parts, caller, "node.enrol", detail, response,
                           [&](OperatorState& operator_state, const Measurements&) {
                             Nodes& nodes = operator_state.deployment.nodes;
                             const auto known = nodes.find(node.name);
                             return known != nodes.end() && known->second.from_file
                                        ? OwnedByFile(node)
                                        : Enrol(node, nodes);
                           });
}

absl::Status DrainNode(const OperatorParts& parts, const Caller& caller,
                       const v1::DrainNodeRequest& request, v1::DrainNodeResponse& response) {
  return SetDrained(parts, caller, request.node(), true, response);
}

absl::Status UndrainNode(const OperatorParts& parts, const Caller& caller,
                         const v1::UndrainNodeRequest& request, v1::UndrainNodeResponse& response) {
  return SetDrained(parts, caller, request.node(), false, response);
}

absl::Status RemoveNode(const EnrolmentParts& parts, const Caller& caller,
                        const v1::RemoveNodeRequest& request, v1::RemoveNodeResponse& response) {
  std::string name;
  RETURN_IF_ERROR(EditNode(parts.fleet, caller, "node.remove", request.node(), response,
                           [&](Node& node, OperatorState& operator_state) {
                             if (node.from_file) return OwnedByFile(node);
                             name = node.name;
                             operator_state.deployment.nodes.erase(name);
                             return absl::OkStatus();
                           }));
  // Otherwise a later node of this name would bring the old certificate back into use.
  RETURN_IF_ERROR(parts.tokens.store.Write([&](Database& db) {
    return DistrustNode(db, name, caller.actor, parts.tokens.clock.Now());
  }));
  return parts.tokens.replica.RefreshTokens();
}

absl::Status ListNodes(const OperatorParts& parts, const Caller& caller,
                       const v1::ListNodesRequest& /*request*/, v1::ListNodesResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const PlanInputs> inputs = parts.publisher.inputs();
  for (const auto& [name, node] : inputs->operator_state.deployment.nodes) {
    v1::ListNodesResponse::Entry& entry = *response.add_nodes();
    entry.set_node(name);
    entry.set_pop(node.pop);
    entry.set_ip(node.address.ToString());
    entry.set_port(node.port);
    entry.set_weight(node.weight);
    entry.set_state(inputs->operator_state.health.sick_nodes.contains(name) ? "sick" : "active");
    if (node.drained) entry.set_state("drained");
    if (inputs->measurements->pops().Find(node.pop) == kNoPop) entry.set_state("orphaned");
    if (const std::optional<NodeReport> report = parts.node_statuses.Find(name)) {
      entry.set_applied_version(report->applied_version);
      *entry.mutable_reported() = ToProto(report->time);
      entry.set_note(Note(*report));
      entry.set_has_module(report->has_module);
      entry.set_serves_peers(report->serves_peers);
      if (!report->has_module) entry.set_lacks(kLacksWithoutModule);
      if (entry.state() == "sick" && entry.note().empty())
        entry.set_note("well again, and waits for failover.hold or `uptier node undrain`");
    }
  }
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

}  // namespace uptier::api
