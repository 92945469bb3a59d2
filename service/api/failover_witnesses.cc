// The calls that witnesses make, and Reach, which has them run an ad hoc check.

#include "base/os/clock.h"
#include "base/web_names.h"
#include "proto/convert/model/address_rules.h"
#include "service/agents/report_relay.h"
#include "service/api/agent_calls.h"
#include "service/api/audit.h"
#include "service/api/failover_api.h"
#include "service/config/setup.h"
#include "service/failover/health_controller.h"
#include "service/planning/publisher.h"
#include "store/store.h"

namespace uptier::api {
namespace {

constexpr size_t kLongestDetail = 100;

absl::StatusOr<Observer> Identify(const AgentParts& parts, const Caller& caller,
                                  const auto& request) {
  if (request.witness().empty()) {
    const std::shared_ptr<const Plan> plan = parts.publisher.plan();
    ASSIGN_OR_RETURN(const Node* node, OwnNode(caller, *plan, request.node()));
    return Observer{FoldCase(node->pop), node->name};
  }
  const std::string name = FoldCase(request.witness());
  if (caller.role != Role::kOperator &&
      (caller.role != Role::kWitness || FoldCase(caller.subject) != name)) {
    return caller.Refuse(absl::StrCat("witness ", Quote(request.witness()), " or of an operator"));
  }
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  for (const Witness& witness : setup->config.failover.witnesses) {
    if (FoldCase(witness.name) == name) return Observer{name};
  }
  return absl::NotFoundError(absl::StrCat("the service's configuration has no [[witness]] named ",
                                          Quote(request.witness())));
}

// Returns the part of the check assignments that `name` selects, or nullopt for all parts.
absl::StatusOr<std::optional<CheckTarget::Part>> ParsePart(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (name == "pops") return CheckTarget::Part::kPops;
  if (name == "origins") return CheckTarget::Part::kOrigins;
  if (name == "newcomers") return CheckTarget::Part::kNewcomers;
  return BadInput("part ", Quote(name), " is not pops, origins or newcomers");
}

const char* NameOf(CheckTarget::Method method) {
  return method == CheckTarget::Method::kPeer      ? "peer"
         : method == CheckTarget::Method::kConnect ? "connect"
                                                   : "request";
}

}  // namespace

absl::Status GetDuty(const AgentParts& parts, const Caller& caller,
                     const v1::GetDutyRequest& request, v1::GetDutyResponse& response) {
  ASSIGN_OR_RETURN(const Observer observer, Identify(parts, caller, request));
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const PopId pop = plan->pops().Find(observer.witness);
  if (!request.pop().empty() && FoldCase(request.pop()) != observer.witness) {
    return absl::NotFoundError(
        absl::StrCat("node ", observer.node, " is enrolled in ", plan->pops().NameOf(pop)));
  }
  ASSIGN_OR_RETURN(const std::optional<CheckTarget::Part> part, ParsePart(request.part()));
  const HealthController::Duty duty = parts.health_controller.DutyOf(observer, part);
  std::vector<IpAddress> guarded;
  for (const std::shared_ptr<const CheckTarget>& shared : duty.targets) {
    const CheckTarget& assigned = *shared;
    v1::GetDutyResponse::Target& target = *response.add_targets();
    target.set_id(assigned.subject);
    target.set_method(NameOf(assigned.method));
    target.set_host_header(assigned.host_header);
    target.set_sni(assigned.sni);
    target.set_path(assigned.path);
    target.set_own_peer(assigned.own_peer);
    for (const Server& server : assigned.servers) {
      if (pop != kNoPop && !server.address.is_v4() && !plan->pops()[pop].ipv6) continue;
      v1::GetDutyResponse::Server& added = *target.add_servers();
      added.set_ip(server.address.ToString());
      added.set_port(server.port);
      if (assigned.method != CheckTarget::Method::kPeer) guarded.push_back(server.address);
    }
  }
  response.set_interval_ms(
      absl::ToInt64Milliseconds(parts.setup.Get()->config.failover.policy.interval));
  response.set_stamp(absl::ToUnixMicros(parts.clock.Now()));
  *response.mutable_address_rules() = ToProto(duty.roster->guard.NarrowedTo(guarded));
  const CheckAssignments& assignments = duty.roster->assignments;
  response.set_no_origins(!assignments.HasPart(observer, CheckTarget::Part::kOrigins));
  response.set_no_newcomers(!assignments.HasPart(observer, CheckTarget::Part::kNewcomers));
  return absl::OkStatus();
}

absl::Status Testify(const AgentParts& parts, const Caller& caller,
                     const v1::TestifyRequest& request, v1::TestifyResponse& /*response*/) {
  ASSIGN_OR_RETURN(const Observer observer, Identify(parts, caller, request));
  v1::TestifyRequest checked = request;
  checked.set_witness(observer.witness);
  checked.set_node(observer.node);
  for (v1::TestifyRequest::Finding& result : *checked.mutable_findings())
    result.set_detail(Printable(result.detail(), kLongestDetail));
  parts.relay.Broadcast(checked);
  return absl::OkStatus();
}

absl::Status Reach(const AgentParts& parts, const Caller& caller, const v1::ReachRequest& request,
                   v1::ReachResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  ASSIGN_OR_RETURN(const CheckTarget ad_hoc,
                   CheckTarget::About(request.target(), *parts.publisher.plan()));
  if (ad_hoc.servers.empty()) return BadInput(request.target(), " has no address in use");
  const std::shared_ptr<const HealthController::Snapshot> snapshot =
      parts.health_controller.snapshot();
  if (snapshot->isolated.empty()) return BadInput("no witness is running");
  RETURN_IF_ERROR(Audit(parts.store, parts.clock.Now(), caller, "reach", request.target()));

  ASSIGN_OR_RETURN(const std::string subject, parts.relay.BroadcastAdHocCheck(request.target()));
  const HealthController::Answers answers =
      parts.health_controller.AwaitAdHocCheck(subject, parts.stopping);
  std::map<bool, std::vector<const Witness*>> by_outcome;
  for (const auto& [name, witness] : snapshot->roster->witness_set) {
    if (!ad_hoc.IsOpenTo(name)) continue;
    const auto answer = answers.find(name);
    if (answer == answers.end() && witness.in_fleet &&
        !snapshot->roster->assignments.Has(PopSubject(name)))
      continue;
    v1::ReachResponse::Entry& entry = *response.add_witnesses();
    DescribeWitness(witness, entry);
    entry.set_sight(answer == answers.end() ? "silent" : std::string(Name(answer->second.status)));
    if (answer == answers.end()) continue;
    entry.set_detail(answer->second.detail);
    by_outcome[answer->second.status != CheckStatus::kDown].push_back(&witness);
  }
  response.set_networks_up(CountFailureDomains(by_outcome[true]));
  response.set_networks_down(CountFailureDomains(by_outcome[false]));
  return absl::OkStatus();
}

}  // namespace uptier::api
