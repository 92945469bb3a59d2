// Bearer tokens. Only their hashes are stored.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/sql/database.h"

namespace uptier {

enum class Role : uint8_t { kOperator, kZone, kPop, kWitness, kContour };

// "operator", "zone", "pop", "witness" or "contour".
string_view Name(Role role);
absl::StatusOr<Role> ParseRole(string_view name);

struct Token {
  std::string id;  // Public: it names the token in lists and in the audit log.
  Role role = Role::kZone;
  std::string subject;  // Whose it is, unless it is an operator's.
  std::string label;
  absl::Time created;
  bool revoked = false;
  std::string sha256;  // Of the secret.
};

// Gives `token` an id and stores it, with an audit entry. Returns the secret, which cannot be had
// again.
absl::StatusOr<std::string> CreateToken(Database& db, Token& token, string_view actor);

// NotFound for an unknown id.
absl::Status RevokeToken(Database& db, string_view id, string_view actor, absl::Time now);

// Nothing for an unknown or revoked secret.
absl::StatusOr<std::optional<Token>> FindToken(Database& db, string_view secret);

// Oldest first, revoked ones included.
absl::StatusOr<std::vector<Token>> ListTokens(Database& db);
absl::StatusOr<bool> AnyTokenWasCreated(Database& db);

// Text that changes whenever ListTokens would.
absl::StatusOr<std::string> SummariseTokens(Database& db);

}  // namespace uptier
