// The calls that witnesses make, and the one that asks them.

#include "base/web_names.h"
#include "proto/convert/model/address_rules.h"
#include "service/api/agent_calls.h"
#include "service/api/failover_api.h"

namespace uptier::api {
namespace {

constexpr size_t kLongestDetail = 100;

absl::StatusOr<Observer> Identify(const Call& call, const auto& request) {
  if (request.witness().empty()) {
    const std::shared_ptr<const Plan> plan = call.service.plan();
    ASSIGN_OR_RETURN(const Node* node, OwnNode(call, *plan, request.node()));
    return Observer{FoldCase(node->pop), node->name};
  }
  const std::string name = FoldCase(request.witness());
  if (call.role != Role::kOperator &&
      (call.role != Role::kWitness || FoldCase(call.subject) != name)) {
    return call.Refuse(absl::StrCat("witness ", Quote(request.witness()), " or of an operator"));
  }
  const std::shared_ptr<const Setup> setup = call.service.setup();
  for (const Witness& witness : setup->config.failover.witnesses) {
    if (FoldCase(witness.name) == name) return Observer{name};
  }
  return absl::NotFoundError(absl::StrCat("the service's configuration has no [[witness]] named ",
                                          Quote(request.witness())));
}

// Nothing for all of it.
absl::StatusOr<std::optional<Case::Part>> ParsePart(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (name == "pops") return Case::Part::kPops;
  if (name == "origins") return Case::Part::kOrigins;
  if (name == "newcomers") return Case::Part::kNewcomers;
  return BadInput("part ", Quote(name), " is not pops, origins or newcomers");
}

const char* NameOf(Case::Method method) {
  return method == Case::Method::kPeer      ? "peer"
         : method == Case::Method::kConnect ? "connect"
                                            : "request";
}

}  // namespace

absl::Status GetDuty(const Call& call, const v1::GetDutyRequest& request,
                     v1::GetDutyResponse& response) {
  ASSIGN_OR_RETURN(const Observer observer, Identify(call, request));
  const std::shared_ptr<const Plan> plan = call.service.plan();
  const PopId pop = plan->pops().Find(observer.witness);
  if (!request.pop().empty() && FoldCase(request.pop()) != observer.witness) {
    return absl::NotFoundError(
        absl::StrCat("node ", observer.node, " is enrolled in ", plan->pops().NameOf(pop)));
  }
  ASSIGN_OR_RETURN(const std::optional<Case::Part> part, ParsePart(request.part()));
  for (const Case& open : call.service.court().DutyOf(observer, part)) {
    v1::GetDutyResponse::Target& target = *response.add_targets();
    target.set_id(open.subject);
    target.set_method(NameOf(open.method));
    target.set_host_header(open.host_header);
    target.set_sni(open.sni);
    target.set_path(open.path);
    target.set_own_peer(open.own_peer);
    for (const Server& server : open.servers) {
      if (pop != kNoPop && !server.address.is_v4() && !plan->pops()[pop].ipv6) continue;
      v1::GetDutyResponse::Server& added = *target.add_servers();
      added.set_ip(server.address.ToString());
      added.set_port(server.port);
    }
  }
  response.set_interval_ms(
      absl::ToInt64Milliseconds(call.service.setup()->config.failover.policy.interval));
  response.set_stamp(absl::ToUnixMicros(call.service.clock().Now()));
  *response.mutable_address_rules() = ToProto(plan->deployment().Guard());
  return absl::OkStatus();
}

absl::Status Testify(const Call& call, const v1::TestifyRequest& request,
                     v1::TestifyResponse& /*response*/) {
  ASSIGN_OR_RETURN(const Observer observer, Identify(call, request));
  v1::TestifyRequest checked = request;
  checked.set_witness(observer.witness);
  checked.set_node(observer.node);
  for (v1::TestifyRequest::Finding& finding : *checked.mutable_findings())
    finding.set_detail(Printable(finding.detail(), kLongestDetail));
  call.service.newsroom().Announce(checked);
  return absl::OkStatus();
}

absl::Status Reach(const Call& call, const v1::ReachRequest& request, v1::ReachResponse& response) {
  RETURN_IF_ERROR(call.RequireOperator());
  ASSIGN_OR_RETURN(const Case inquiry, Case::About(request.target(), *call.service.plan()));
  if (inquiry.servers.empty()) return BadInput(request.target(), " has no address in use");
  const std::shared_ptr<const Court::Sitting> sitting = call.service.court().sitting();
  if (sitting->blind.empty()) return BadInput("no witness is running");
  RETURN_IF_ERROR(call.Audit("reach", request.target()));

  ASSIGN_OR_RETURN(const std::string subject, call.service.newsroom().Inquire(request.target()));
  const Court::Answers answers = call.service.court().Await(subject, call.service.stopping());
  std::map<bool, std::vector<const Witness*>> by_outcome;
  for (const auto& [name, witness] : sitting->roll) {
    const auto answer = answers.find(name);
    if (answer == answers.end() && witness.in_fleet && !sitting->docket.Has(PopSubject(name)))
      continue;
    v1::ReachResponse::Entry& entry = *response.add_witnesses();
    DescribeWitness(witness, entry);
    entry.set_sight(answer == answers.end() ? "silent" : std::string(Name(answer->second.sight)));
    if (answer == answers.end()) continue;
    entry.set_detail(answer->second.detail);
    by_outcome[answer->second.sight != Sight::kDown].push_back(&witness);
  }
  response.set_networks_up(CountVoices(by_outcome[true]));
  response.set_networks_down(CountVoices(by_outcome[false]));
  return absl::OkStatus();
}

}  // namespace uptier::api
