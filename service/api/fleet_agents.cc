#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "base/web_names.h"
#include "proto/convert/model/address_rules.h"
#include "service/agents/probe_assignments.h"
#include "service/agents/report_relay.h"
#include "service/api/agent_calls.h"
#include "service/api/fleet_api.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"

namespace uptier::api {
namespace {

// Adds one timed request for each zone, since first-byte timings belong to a zone and an address.
void AddRequests(const Assignment::Address& address, v1::GetAssignmentResponse::Target& target) {
  std::set<Zone> timed;
  for (const NamedOrigin* origin : address.origins) {
    const Registration& registration = origin->registration;
    if (registration.probe_path.empty() || !timed.insert(registration.zone).second) continue;
    const std::vector<Server> servers = origin->Servers();
    v1::GetAssignmentResponse::Request& request = *target.add_requests();
    request.set_zone(registration.zone.name());
    request.set_port(std::ranges::find(servers, address.address, &Server::address)->port);
    request.set_host_header(RequestableName(registration.host_header));
    request.set_sni(RequestableName(registration.sni));
    request.set_path(registration.path_prefix + registration.probe_path);
  }
}

}  // namespace

absl::Status GetAssignment(const AgentParts& parts, const Caller& caller,
                           const v1::GetAssignmentRequest& request,
                           v1::GetAssignmentResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const Node* node, OwnNode(caller, *plan, request.node()));
  const absl::Duration round = parts.setup.Get()->config.round_interval;
  const std::shared_ptr<const ProbeAssignments::Fleet> fleet =
      parts.probe_assignments.Under(plan, parts.clock.Now(), round / 2);
  const Assignment& assignment = fleet->by_node.at(node->name);

  for (const Node* peer : assignment.peers) {
    v1::GetAssignmentResponse::Target& target = *response.add_targets();
    target.set_ip(peer->address.ToString());
    target.add_ports(peer->port);
    target.set_pop(peer->pop);
  }
  std::vector<IpAddress> addresses;
  for (const std::shared_ptr<const Assignment::Address>& shared : assignment.addresses) {
    const Assignment::Address& address = *shared;
    addresses.push_back(address.address);
    v1::GetAssignmentResponse::Target& target = *response.add_targets();
    target.set_ip(address.address.ToString());
    for (const uint16_t port : address.ports) target.add_ports(port);
    target.set_has_other_ports(address.has_other_ports);
    const Zone& zone = address.origins.front()->registration.zone;
    const auto in_zone = [&](const NamedOrigin* origin) {
      return origin->registration.zone == zone;
    };
    if (std::ranges::all_of(address.origins, in_zone)) target.set_zone(zone.name());
    AddRequests(address, target);
  }
  response.set_round_ms(absl::ToInt64Milliseconds(round));
  *response.mutable_address_rules() = ToProto(fleet->guard.NarrowedTo(addresses));
  return absl::OkStatus();
}

absl::Status ReportNode(const AgentParts& parts, const Caller& caller,
                        const v1::ReportNodeRequest& request,
                        v1::ReportNodeResponse& /*response*/) {
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const Node* node, OwnNode(caller, *plan, request.node()));
  v1::ReportNodeRequest checked = request;
  checked.set_node(node->name);
  if (request.state_id() != parts.publisher.state_id()) checked.clear_applied_version();
  checked.set_error(Printable(request.error()));
  checked.set_warning(Printable(request.warning()));
  checked.set_fault(Printable(request.fault()));
  parts.relay.Broadcast(checked);
  return absl::OkStatus();
}

}  // namespace uptier::api
