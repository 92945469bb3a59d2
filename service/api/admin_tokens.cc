#include <vector>

#include "base/os/clock.h"
#include "proto/convert/convert.h"
#include "service/api/admin_api.h"
#include "service/config/setup.h"
#include "service/replication/replica.h"
#include "store/store.h"

namespace uptier::api {

absl::Status CreateToken(const TokenParts& parts, const Caller& caller,
                         const v1::CreateTokenRequest& request, v1::CreateTokenResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  Token token = {
      .subject = request.subject(), .label = request.label(), .created = parts.clock.Now()};
  ASSIGN_OR_RETURN(token.role, ParseRole(request.role()));
  if (token.role == Role::kPop) {
    RETURN_IF_ERROR(parts.setup.Get()->pops->Require(token.subject).status());
  }
  ASSIGN_OR_RETURN(*response.mutable_secret(), parts.store.WriteAndGet([&](Database& db) {
    return CreateToken(db, token, caller.actor);
  }));
  response.set_id(token.id);
  // The secret cannot be recovered later, so it is returned even if the tokens in memory cannot be
  // refreshed.
  parts.replica.RefreshTokens().IgnoreError();
  return absl::OkStatus();
}

absl::Status RevokeToken(const TokenParts& parts, const Caller& caller,
                         const v1::RevokeTokenRequest& request,
                         v1::RevokeTokenResponse& /*response*/) {
  RETURN_IF_ERROR(caller.RequireOperator());
  RETURN_IF_ERROR(parts.store.Write([&](Database& db) {
    return RevokeToken(db, request.id(), caller.actor, parts.clock.Now());
  }));
  return parts.replica.RefreshTokens();
}

absl::Status ListTokens(const TokenParts& parts, const Caller& caller,
                        const v1::ListTokensRequest& /*request*/,
                        v1::ListTokensResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  ASSIGN_OR_RETURN(const std::vector<Token> tokens, parts.store.Read(uptier::ListTokens));
  for (const Token& token : tokens) {
    auto& entry = *response.add_tokens();
    entry.set_id(token.id);
    entry.set_role(std::string(Name(token.role)));
    entry.set_subject(token.subject);
    entry.set_label(token.label);
    *entry.mutable_created() = ToProto(token.created);
    entry.set_revoked(token.revoked);
  }
  return absl::OkStatus();
}

}  // namespace uptier::api
