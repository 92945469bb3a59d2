#include "service/api/authorizer.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/os/clock.h"
#include "base/os/digest.h"
#include "base/os/log.h"
#include "base/text.h"
#include "service/api/node_tokens.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"
#include "service/replication/replica.h"
#include "service/telemetry/metrics.h"

namespace uptier {
namespace {

constexpr int64_t kFailedLoginsPerSecond = 50;
constexpr int64_t kLeastCallsAtOnce = 4;

string_view BearerToken(string_view authorization) {
  constexpr string_view kScheme = "Bearer";
  return absl::StartsWithIgnoreCase(authorization, kScheme)
             ? Trim(authorization.substr(kScheme.size()))
             : "";
}

absl::Status TooMany(int64_t per_second) {
  return absl::ResourceExhaustedError(
      absl::StrCat("too many requests: the limit is ", per_second, " a second"));
}

}  // namespace

absl::StatusOr<Caller> Authorizer::IdentifyWithoutToken(const Credentials& credentials,
                                                        const Setup& setup) const {
  if (const std::string& name = credentials.certificate_name; !name.empty()) {
    if (setup.pops->Find(name) != kNoPop) {
      return Caller{Role::kPop, name, "certificate of " + name};
    }
    return absl::UnauthenticatedError(
        absl::StrCat("the certificate is for ", Quote(name), ", which is not in the inventory"));
  }
  // Until the operator sets up any token, programs on this machine may read routes.
  if (local_only_ && setup.admin_token_hash.empty() && setup.tls.pop_ca.empty()) {
    ASSIGN_OR_RETURN(const bool tokens_in_use, replica_.HasTokens());
    if (!tokens_in_use) return Caller{Role::kPop};
  }
  return absl::UnauthenticatedError("this needs a token, sent as \"Authorization: Bearer TOKEN\"");
}

// A node can also leave the fleet with no call that revokes its token, as in a rollback.
absl::StatusOr<Caller> Authorizer::IdentifyEnrolled(const std::string& node_uri) const {
  ASSIGN_OR_RETURN(Caller caller, IdentifyNode(replica_, node_uri));
  const std::shared_ptr<const PlanInputs> inputs = publisher_.inputs();
  if (inputs == nullptr) return absl::UnavailableError("the service has no plan yet");
  const Nodes& nodes = inputs->operator_state.deployment.nodes;
  const auto node = nodes.find(caller.joining.node);
  if (node != nodes.end() && FoldCase(node->second.pop) == FoldCase(caller.subject)) return caller;
  return absl::UnauthenticatedError(absl::StrCat("the certificate is for node ",
                                                 caller.joining.node, ", which is not enrolled in ",
                                                 caller.subject));
}

absl::StatusOr<Caller> Authorizer::Identify(const Credentials& credentials) const {
  if (!credentials.node_uri.empty()) return IdentifyEnrolled(credentials.node_uri);
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const string_view secret = BearerToken(credentials.authorization);
  if (secret.empty()) return IdentifyWithoutToken(credentials, *setup);
  // Comparing hashes gives a timing attack nothing to work on.
  if (Sha256(secret) == setup->admin_token_hash) {
    return Caller{Role::kOperator, "", "admin"};
  }

  ASSIGN_OR_RETURN(const std::optional<Token> token, replica_.FindToken(secret));
  if (!token) return absl::UnauthenticatedError("the token is unknown or revoked");
  if (token->role == Role::kPop) {
    const PopId pop = setup->pops->Find(token->subject);
    if (pop == kNoPop) {
      return absl::UnauthenticatedError(absl::StrCat("the token is for PoP ", Quote(token->subject),
                                                     ", which is not in the inventory"));
    }
    if (!setup->tls.pop_ca.empty() && setup->pops->Find(credentials.certificate_name) != pop) {
      return absl::UnauthenticatedError(
          "a PoP must connect over gRPC with its own client certificate");
    }
  }
  return Caller{
      token->role, token->subject,
      absl::StrCat("token ", token->id, token->label.empty() ? "" : " (" + token->label + ")")};
}

absl::StatusOr<Caller> Authorizer::IdentifyAndRateLimit(const Credentials& credentials,
                                                        absl::FunctionRef<std::string()> peer,
                                                        Call call) {
  const absl::Time now = clock_.Now();
  absl::StatusOr<Caller> caller =
      call == Call::kJoin ? IdentifyInvited(replica_, BearerToken(credentials.authorization), now)
                          : Identify(credentials);
  if (!caller.ok()) {
    return limiter_.Allow("peer " + peer(), kFailedLoginsPerSecond, now)
               ? caller.status()
               : TooMany(kFailedLoginsPerSecond);
  }
  if (call == Call::kJoin) caller->joining.address = peer();
  if (caller->role == Role::kOperator) return caller;
  // The limit is for each subject, so that more tokens do not allow more requests.
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const int64_t rate = caller->role == Role::kZone ? setup->config.zone_requests_per_second
                                                   : setup->config.pop_requests_per_second;
  if (limiter_.Allow(caller->party(), rate, now)) {
    return caller;
  }
  return TooMany(rate);
}

absl::Status Authorizer::RunWithinShare(const Caller& caller,
                                        absl::FunctionRef<absl::Status(const Caller&)> work) {
  const std::string party = caller.party();
  if (party.empty()) return work(caller);
  const int64_t share =
      std::max(kLeastCallsAtOnce, setup_.Get()->config.listen.max_connections / 4);
  if (const absl::MutexLock lock(&mutex_); under_way_[party] < share) {
    ++under_way_[party];
  } else {
    return absl::ResourceExhaustedError(
        absl::StrCat("too many requests: the limit is ", share, " at once"));
  }
  absl::Status status = work(caller);
  const absl::MutexLock lock(&mutex_);
  if (--under_way_[party] == 0) under_way_.erase(party);
  return status;
}

absl::Status Authorizer::Run(string_view port, const Credentials& credentials,
                             absl::FunctionRef<std::string()> peer,
                             absl::FunctionRef<absl::Status(const Caller&)> work, Call call) {
  std::optional<Metrics::Timer> timer;
  if (call == Call::kUnary)
    timer.emplace(metrics_, port == "grpc" ? Metrics::Work::kGrpcCall : Metrics::Work::kHttpCall);
  const absl::StatusOr<Caller> caller = IdentifyAndRateLimit(credentials, peer, call);
  absl::Status status = caller.status();
  if (status.ok()) status = call == Call::kStream ? work(*caller) : RunWithinShare(*caller, work);
  metrics_.CountRequest(port, status.code());
  if (absl::IsUnavailable(status) || absl::IsDataLoss(status) || absl::IsInternal(status)) {
    Log(Level::kWarning, "request.failed", {{"port", port}, {"error", status.message()}});
  }
  return status;
}

}  // namespace uptier
