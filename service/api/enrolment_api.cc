#include "service/api/enrolment_api.h"

#include <algorithm>
#include <memory>
#include <string>

#include "base/os/certificates.h"
#include "base/os/clock.h"
#include "base/web_names.h"
#include "proto/convert/convert.h"
#include "service/api/node_tokens.h"
#include "service/config/setup.h"
#include "service/planning/planner.h"
#include "service/planning/publisher.h"
#include "store/store.h"

namespace uptier::api {
namespace {

constexpr absl::Duration kInvitationLifetime = absl::Hours(1);

// A certificate starts this much early, for the sake of peers whose clocks are behind.
constexpr absl::Duration kLongestBackdating = absl::Hours(1);

absl::Status RequireAuthority(const Setup& setup) {
  if (!setup.tls.pop_ca_key.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the service signs no certificates: set tls.pop_ca_key, or enrol nodes with `uptier node "
      "add` and certificates of your own");
}

absl::StatusOr<std::string> CertifyNode(const TokenParts& parts, const std::string& signing_request,
                                        const std::string& pop, const std::string& uri) {
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  RETURN_IF_ERROR(RequireAuthority(*setup));
  const absl::Duration lifetime = setup->config.node_lifetime;
  const absl::Time now = parts.clock.Now();
  return Issue({setup->tls.pop_ca, setup->tls.pop_ca_key}, signing_request,
               {.common_name = DnsLabel(pop),
                .dns_names = {DnsLabel(pop)},
                .uris = {uri},
                .not_before = now - std::min(kLongestBackdating, lifetime / 4),
                .not_after = now + lifetime});
}

// Returns the name of the PoP's node at the endpoint of `node`, or else the first that is free.
std::string NameFor(const Node& node, const Nodes& nodes) {
  for (const auto& [name, other] : nodes) {
    if (other.pop == node.pop && other.endpoint() == node.endpoint()) return name;
  }
  for (int number = 1;; ++number) {
    std::string name = absl::StrCat(DnsLabel(node.pop), "-", number);
    if (!nodes.contains(name)) return name;
  }
}

// Enrols `node`. One that replaces another keeps its weight.
absl::Status Admit(Node node, Nodes& nodes) {
  if (const auto found = nodes.find(node.name); found != nodes.end()) {
    const Node& known = found->second;
    if (known.pop == node.pop && known.endpoint() == node.endpoint()) return absl::OkStatus();
    if (known.from_file) {
      return BadInput("the nodes file lists ", known.name, " in ", known.pop, " at ",
                      known.endpoint().ToString(), ", but this machine would be in ", node.pop,
                      " at ", node.endpoint().ToString());
    }
    node.weight = known.weight;
  }
  return Enrol(std::move(node), nodes);
}

absl::StatusOr<Node> NodeThatJoins(const Publisher& publisher, const Caller& caller,
                                   const v1::JoinRequest& request) {
  const std::shared_ptr<const PlanInputs> inputs = publisher.inputs();
  Node node = {.name = caller.joining.node, .pop = caller.subject};
  ASSIGN_OR_RETURN(node.address,
                   IpAddress::Parse(request.ip().empty() ? caller.joining.address : request.ip()));
  if (request.port() != 0) node.port = request.port();
  const Nodes& nodes = inputs->operator_state.deployment.nodes;
  if (const std::string own = FoldCase(request.node()); !own.empty()) {
    const auto known = nodes.find(own);
    const bool in_other_pop = known != nodes.end() && known->second.pop != node.pop;
    if (FoldCase(request.pop()) != FoldCase(node.pop) ||
        (node.name.empty() ? in_other_pop : node.name != own)) {
      return BadInput("this machine is node ", Quote(own), " of ", Quote(request.pop()),
                      ", and the invitation is for another, in ", node.pop,
                      ": to make it that node, stop its agent and move agent.toml away");
    }
    node.name = own;
  }
  if (node.name.empty()) node.name = NameFor(node, nodes);
  return Normalize(node, inputs->measurements->pops());
}

}  // namespace

absl::Status InviteNode(const EnrolmentParts& parts, const Caller& caller,
                        const v1::InviteNodeRequest& request, v1::InviteNodeResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const Setup> setup = parts.tokens.setup.Get();
  RETURN_IF_ERROR(RequireAuthority(*setup));
  // The address is a stand-in, so that the PoP and the name are checked before anyone joins.
  ASSIGN_OR_RETURN(const Node node, Normalize({.name = request.node(),
                                               .pop = request.pop(),
                                               .address = *IpAddress::Parse("192.0.2.1")},
                                              *setup->pops));
  const absl::Time now = parts.tokens.clock.Now();
  const uint32_t seconds = request.lifetime_seconds();
  const absl::Time expires = now + (seconds == 0 ? kInvitationLifetime : absl::Seconds(seconds));
  ASSIGN_OR_RETURN(const Invitation invitation, parts.tokens.store.WriteAndGet([&](Database& db) {
    return AddInvitation(db, node.pop, request.node().empty() ? "" : node.name, expires, caller,
                         now);
  }));
  response.set_invitation(invitation.secret);
  response.set_token_id(invitation.token_id);
  *response.mutable_expires() = ToProto(expires);
  return absl::OkStatus();
}

absl::Status Join(const EnrolmentParts& parts, const Caller& caller, const v1::JoinRequest& request,
                  v1::JoinResponse& response) {
  const TokenParts& tokens = parts.tokens;
  const absl::MutexLock lock(&parts.joins);
  const absl::Time now = tokens.clock.Now();
  // Another join may have used the invitation while this one waited.
  RETURN_IF_ERROR(IdentifyInvited(tokens.replica, caller.joining.invitation, now).status());
  ASSIGN_OR_RETURN(const Node node, NodeThatJoins(parts.fleet.publisher, caller, request));
  // A trial, so that a request which cannot be signed enrols no node.
  RETURN_IF_ERROR(
      CertifyNode(tokens, request.signing_request(), node.pop, kNodeUriPrefix).status());

  RETURN_IF_ERROR(parts.fleet.planner.EditOperatorState(
      {.actor = caller.actor,
       .action = "node.enrol",
       .detail = absl::StrCat(node.name, " in ", node.pop, " at ", node.endpoint().ToString())},
      [&](OperatorState& operator_state, const Measurements&) {
        return Admit(node, operator_state.deployment.nodes);
      }));
  ASSIGN_OR_RETURN(const std::string uri, tokens.store.WriteAndGet([&](Database& db) {
    return TrustNode(db, caller, node.name, now);
  }));
  RETURN_IF_ERROR(tokens.replica.RefreshTokens());
  ASSIGN_OR_RETURN(*response.mutable_certificate(),
                   CertifyNode(tokens, request.signing_request(), node.pop, uri));
  response.set_node(node.name);
  response.set_pop(node.pop);
  response.set_address(node.endpoint().ToString());
  response.set_pop_ca(tokens.setup.Get()->tls.pop_ca);
  response.set_plan_version(parts.fleet.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status RenewCertificate(const EnrolmentParts& parts, const Caller& caller,
                              const v1::RenewCertificateRequest& request,
                              v1::RenewCertificateResponse& response) {
  const std::string& uri = caller.joining.certificate_uri;
  if (uri.empty()) return absl::PermissionDeniedError("only a node that has joined may renew");
  ASSIGN_OR_RETURN(*response.mutable_certificate(),
                   CertifyNode(parts.tokens, request.signing_request(), caller.subject, uri));
  response.set_pop_ca(parts.tokens.setup.Get()->tls.pop_ca);
  return absl::OkStatus();
}

}  // namespace uptier::api
