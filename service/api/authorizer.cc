#include "service/api/authorizer.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/os/digest.h"
#include "base/os/log.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr int64_t kFailedLoginsPerSecond = 50;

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

absl::StatusOr<Call> Authorizer::IdentifyWithoutToken(const Credentials& credentials,
                                                      const Setup& setup) const {
  if (const std::string& name = credentials.certificate_name; !name.empty()) {
    if (setup.pops->Find(name) != kNoPop) {
      return Call{service_, Role::kPop, name, "certificate of " + name};
    }
    return absl::UnauthenticatedError(
        absl::StrCat("the certificate is for ", Quote(name), ", which is not in the inventory"));
  }
  // Until the operator sets up any token, programs on this machine may read routes.
  if (local_only_ && setup.admin_token_hash.empty() && setup.tls.pop_ca.empty()) {
    ASSIGN_OR_RETURN(const bool tokens_in_use, service_.HasTokens());
    if (!tokens_in_use) return Call{service_, Role::kPop};
  }
  return absl::UnauthenticatedError("this needs a token, sent as \"Authorization: Bearer TOKEN\"");
}

absl::StatusOr<Call> Authorizer::Identify(const Credentials& credentials) const {
  const std::shared_ptr<const Setup> setup = service_.setup();
  const string_view secret = BearerToken(credentials.authorization);
  if (secret.empty()) return IdentifyWithoutToken(credentials, *setup);
  // Comparing hashes gives a timing attack nothing to work on.
  if (Sha256(secret) == setup->admin_token_hash) {
    return Call{service_, Role::kOperator, "", "admin"};
  }

  ASSIGN_OR_RETURN(const std::optional<Token> token, service_.FindToken(secret));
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
  return Call{
      service_, token->role, token->subject,
      absl::StrCat("token ", token->id, token->label.empty() ? "" : " (" + token->label + ")")};
}

absl::StatusOr<Call> Authorizer::Admit(const Credentials& credentials,
                                       absl::FunctionRef<std::string()> peer) {
  absl::StatusOr<Call> call = Identify(credentials);
  const absl::Time now = service_.clock().Now();
  if (!call.ok()) {
    return limiter_.Allow("peer " + peer(), kFailedLoginsPerSecond, now)
               ? call.status()
               : TooMany(kFailedLoginsPerSecond);
  }
  if (call->role == Role::kOperator) return call;
  // By subject, so that more tokens do not buy more requests.
  const std::shared_ptr<const Setup> setup = service_.setup();
  const int64_t rate = call->role == Role::kZone ? setup->config.zone_requests_per_second
                                                 : setup->config.pop_requests_per_second;
  if (limiter_.Allow(absl::StrCat(Name(call->role), " ", FoldCase(call->subject)), rate, now)) {
    return call;
  }
  return TooMany(rate);
}

absl::Status Authorizer::Run(string_view port, const Credentials& credentials,
                             absl::FunctionRef<std::string()> peer,
                             absl::FunctionRef<absl::Status(const Call&)> work) {
  const absl::StatusOr<Call> call = Admit(credentials, peer);
  absl::Status status = call.ok() ? work(*call) : call.status();
  service_.metrics().CountRequest(port, status.code());
  if (absl::IsUnavailable(status) || absl::IsDataLoss(status) || absl::IsInternal(status)) {
    Log(Level::kWarning, "request.failed", {{"port", port}, {"error", status.message()}});
  }
  return status;
}

}  // namespace uptier
