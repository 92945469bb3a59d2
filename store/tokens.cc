#include "store/tokens.h"

#include "base/os/digest.h"
#include "base/text.h"
#include "model/zone.h"
#include "store/history.h"

namespace uptier {
namespace {

constexpr size_t kIdBytes = 6;
// Too long to guess, so a plain hash protects it. The whole token has 68 characters, since
// Cloudflare's Terraform provider takes only 40 to 80.
constexpr size_t kSecretBytes = 24;
constexpr size_t kMaxTextBytes = 128;

absl::StatusOr<std::vector<Token>> SelectTokens(Database& db, string_view rest,
                                                Parameters parameters) {
  std::vector<Token> tokens;
  RETURN_IF_ERROR(db.Query(
      absl::StrCat("SELECT id, role, subject, label, created, revoked, sha256 FROM tokens ", rest),
      parameters, [&](const Row& row) {
        if (const absl::StatusOr<Role> role = ParseRole(row.Text(1)); role.ok()) {
          tokens.push_back({row.Text(0), *role, row.Text(2), row.Text(3), row.Time(4),
                            row.Int(5) != 0, row.Text(6)});
        }
      }));
  return tokens;
}

absl::Status Check(const Token& token) {
  for (const std::string& text : {token.subject, token.label}) {
    if (text.size() > kMaxTextBytes || HasControlCharacter(text) || !IsUtf8(text)) {
      return BadInput(Quote(text), " must be one line of at most ", kMaxTextBytes, " bytes");
    }
  }
  if (token.role == Role::kZone) return Zone::Parse(token.subject).status();
  if (token.subject.empty() == (token.role == Role::kOperator)) return absl::OkStatus();
  return BadInput("an operator's token takes no subject, and every other needs one");
}

}  // namespace

string_view Name(Role role) {
  switch (role) {
    case Role::kOperator:
      return "operator";
    case Role::kZone:
      return "zone";
    case Role::kPop:
      return "pop";
    case Role::kWitness:
      return "witness";
    case Role::kContour:
      return "contour";
  }
  return "";
}

absl::StatusOr<Role> ParseRole(string_view name) {
  for (const Role role :
       {Role::kOperator, Role::kZone, Role::kPop, Role::kWitness, Role::kContour}) {
    if (name == Name(role)) return role;
  }
  return BadInput(Quote(name), " is not a role: use operator, zone, pop, witness or contour");
}

absl::StatusOr<std::string> CreateToken(Database& db, Token& token, string_view actor,
                                        string_view purpose) {
  RETURN_IF_ERROR(Check(token));
  ASSIGN_OR_RETURN(token.id, RandomHex(kIdBytes));
  ASSIGN_OR_RETURN(const std::string random, RandomHex(kSecretBytes));
  // The id is in the secret, so that whoever finds a leaked token knows which one to revoke.
  std::string secret = absl::StrCat("uptier_", token.id, "_", random);
  RETURN_IF_ERROR(db.Run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, 0)",
                         {token.id, Sha256(absl::StrCat(purpose, secret)), Name(token.role),
                          token.subject, token.label, token.created}));
  RETURN_IF_ERROR(
      AddAudit(db, {.time = token.created,
                    .actor = std::string(actor),
                    .action = "token.create",
                    .zone = token.role == Role::kZone ? token.subject : "",
                    .detail = absl::StrCat(token.id, " for ", Name(token.role),
                                           token.subject.empty() ? "" : " ", token.subject)}));
  return secret;
}

absl::Status RevokeToken(Database& db, string_view id, string_view actor, absl::Time now) {
  ASSIGN_OR_RETURN(
      const int64_t found,
      db.QueryInt("UPDATE tokens SET revoked = ? WHERE id = ? RETURNING 1", {now, id}));
  if (found == 0) return absl::NotFoundError(absl::StrCat("there is no token with id ", Quote(id)));
  return AddAudit(db, {.time = now,
                       .actor = std::string(actor),
                       .action = "token.revoke",
                       .detail = std::string(id)});
}

absl::StatusOr<std::optional<Token>> FindToken(Database& db, string_view secret) {
  ASSIGN_OR_RETURN(std::vector<Token> found,
                   SelectTokens(db, "WHERE sha256 = ? AND revoked = 0", {Sha256(secret)}));
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

absl::StatusOr<std::vector<Token>> ListTokens(Database& db) {
  return SelectTokens(db, "ORDER BY created, id", {});
}

absl::StatusOr<bool> AnyTokenWasCreated(Database& db) {
  ASSIGN_OR_RETURN(const int64_t any, db.QueryInt("SELECT 1 FROM tokens LIMIT 1"));
  return any != 0;
}

absl::StatusOr<std::string> SummariseTokens(Database& db) {
  std::string summary;
  RETURN_IF_ERROR(db.Query(
      "SELECT count(*), max(created), count(nullif(revoked, 0)), max(revoked) FROM tokens", {},
      [&](const Row& row) {
        summary = absl::StrCat(row.Int(0), " ", row.Int(1), " ", row.Int(2), " ", row.Int(3));
      }));
  return summary;
}

}  // namespace uptier
