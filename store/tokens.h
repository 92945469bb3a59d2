// The table of API bearer tokens. Only a hash of each token's secret is stored.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/sql/database.h"

namespace uptier {

enum class Role : uint8_t { kOperator, kZone, kPop, kWitness, kContour };

// Returns "operator", "zone", "pop", "witness" or "contour".
string_view Name(Role role);
absl::StatusOr<Role> ParseRole(string_view name);

struct Token {
  // Names the token in lists and in the audit log. The id is not secret.
  std::string id;

  Role role = Role::kZone;
  std::string subject;  // The zone, PoP, witness or contour. Empty for an operator.
  std::string label;
  absl::Time created;
  bool revoked = false;
  std::string sha256;  // The hash of the secret.
};

// Sets the id of `token` and stores the token, with an audit entry. Returns the secret, which
// cannot be recovered later. A token with a `purpose` is found only by that text followed by its
// secret, so the secret alone is no bearer token.
absl::StatusOr<std::string> CreateToken(Database& db, Token& token, string_view actor,
                                        string_view purpose = "");

// Revokes a token, with an audit entry. Returns NotFound for an unknown id.
absl::Status RevokeToken(Database& db, string_view id, string_view actor, absl::Time now);

// Returns the token that has this secret, or nullopt if it is unknown or revoked.
absl::StatusOr<std::optional<Token>> FindToken(Database& db, string_view secret);

// Returns all tokens, oldest first, including revoked ones.
absl::StatusOr<std::vector<Token>> ListTokens(Database& db);
absl::StatusOr<bool> AnyTokenWasCreated(Database& db);

// Returns a short text that changes whenever the result of ListTokens does, and is cheap to poll.
absl::StatusOr<std::string> SummariseTokens(Database& db);

}  // namespace uptier
