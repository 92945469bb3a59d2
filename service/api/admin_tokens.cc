#include <vector>

#include "proto/convert/convert.h"
#include "service/api/admin_api.h"

namespace uptier::api {

absl::Status CreateToken(const Call& call, const v1::CreateTokenRequest& request,
                         v1::CreateTokenResponse& response) {
  RETURN_IF_ERROR(call.RequireOperator());
  Token token = {.subject = request.subject(),
                 .label = request.label(),
                 .created = call.service.clock().Now()};
  ASSIGN_OR_RETURN(token.role, ParseRole(request.role()));
  if (token.role == Role::kPop) {
    RETURN_IF_ERROR(call.service.setup()->pops->Require(token.subject).status());
  }
  ASSIGN_OR_RETURN(*response.mutable_secret(), call.service.store().WriteAndGet([&](Database& db) {
    return CreateToken(db, token, call.actor);
  }));
  response.set_id(token.id);
  return absl::OkStatus();
}

absl::Status RevokeToken(const Call& call, const v1::RevokeTokenRequest& request,
                         v1::RevokeTokenResponse& /*response*/) {
  RETURN_IF_ERROR(call.RequireOperator());
  RETURN_IF_ERROR(call.service.store().Write([&](Database& db) {
    return RevokeToken(db, request.id(), call.actor, call.service.clock().Now());
  }));
  return call.service.store().shared() ? call.service.replica().RefreshTokens() : absl::OkStatus();
}

absl::Status ListTokens(const Call& call, const v1::ListTokensRequest& /*request*/,
                        v1::ListTokensResponse& response) {
  RETURN_IF_ERROR(call.RequireOperator());
  ASSIGN_OR_RETURN(const std::vector<Token> tokens, call.service.store().Read(uptier::ListTokens));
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
