#include "service/api/node_tokens.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/os/certificates.h"
#include "base/timestamp.h"

namespace uptier {
namespace {

constexpr char kCertificatePurpose[] = "certificate\n";

// The tokens' labels, which end with the node's name.
constexpr char kCertificateLabel[] = "certificate of node ";
constexpr char kInvitationLabel[] = "invitation for node ";

// The expiry is hashed with the secret, so the holder can read it, but not change it.
std::string InvitationPurpose(string_view expiry) {
  return absl::StrCat("invitation until ", expiry, "\n");
}

}  // namespace

absl::StatusOr<Invitation> AddInvitation(Database& db, const std::string& pop,
                                         const std::string& node, absl::Time expires,
                                         const Caller& inviter, absl::Time now) {
  Token token = {.role = Role::kPop,
                 .subject = pop,
                 .label = node.empty() ? "invitation" : kInvitationLabel + node,
                 .created = now};
  const std::string expiry = absl::StrCat(absl::ToUnixSeconds(expires));
  ASSIGN_OR_RETURN(const std::string secret,
                   CreateToken(db, token, inviter.actor, InvitationPurpose(expiry)));
  return Invitation{absl::StrCat(secret, "-", expiry), token.id};
}

absl::StatusOr<Caller> IdentifyInvited(Replica& replica, string_view secret, absl::Time now) {
  constexpr char kRemedy[] = ": make another with `uptier node invite`";
  const std::pair<string_view, string_view> parts = absl::StrSplit(secret, absl::MaxSplits('-', 1));
  const auto& [random, expiry] = parts;
  ASSIGN_OR_RETURN(const std::optional<Token> token,
                   replica.FindToken(absl::StrCat(InvitationPurpose(expiry), random)));
  int64_t seconds = 0;
  if (!token || !absl::SimpleAtoi(expiry, &seconds)) {
    return absl::UnauthenticatedError(
        absl::StrCat("the invitation is unknown, used or withdrawn", kRemedy));
  }
  if (const absl::Time expires = absl::FromUnixSeconds(seconds); now > expires) {
    return absl::UnauthenticatedError(
        absl::StrCat("the invitation expired at ", FormatTimestamp(expires), kRemedy));
  }
  string_view node = token->label;
  if (!absl::ConsumePrefix(&node, kInvitationLabel)) node = "";
  return Caller{Role::kPop, token->subject, "invitation " + token->id,
                Caller::Joining{.node = std::string(node),
                                .invitation_id = token->id,
                                .invitation = std::string(secret)}};
}

absl::StatusOr<std::string> TrustNode(Database& db, const Caller& invited, const std::string& node,
                                      absl::Time now) {
  RETURN_IF_ERROR(RevokeToken(db, invited.joining.invitation_id, invited.actor, now));
  RETURN_IF_ERROR(DistrustNode(db, node, invited.actor, now));
  Token token = {.role = Role::kPop,
                 .subject = invited.subject,
                 .label = kCertificateLabel + node,
                 .created = now};
  ASSIGN_OR_RETURN(const std::string secret,
                   CreateToken(db, token, invited.actor, kCertificatePurpose));
  return kNodeUriPrefix + secret;
}

absl::StatusOr<Caller> IdentifyNode(Replica& replica, const std::string& uri) {
  ASSIGN_OR_RETURN(
      const std::optional<Token> token,
      replica.FindToken(absl::StrCat(kCertificatePurpose, absl::StripPrefix(uri, kNodeUriPrefix))));
  if (!token) {
    return absl::UnauthenticatedError(
        "the certificate is revoked, since its node was removed or has joined again");
  }
  return Caller{
      Role::kPop, token->subject, token->label,
      Caller::Joining{.node = std::string(absl::StripPrefix(token->label, kCertificateLabel)),
                      .certificate_uri = uri}};
}

absl::Status DistrustNode(Database& db, const std::string& node, string_view actor,
                          absl::Time now) {
  ASSIGN_OR_RETURN(const std::vector<Token> tokens, ListTokens(db));
  for (const Token& token : tokens) {
    if (!token.revoked && token.role == Role::kPop && token.label == kCertificateLabel + node)
      RETURN_IF_ERROR(RevokeToken(db, token.id, actor, now));
  }
  return absl::OkStatus();
}

}  // namespace uptier
