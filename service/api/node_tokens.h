// Invitations, and the service's trust in the certificates of nodes that have joined.
//
// Each is a PoP's row in the table of tokens, so it is listed, revoked, replicated and backed up
// like any token. Its purpose has a line break, which no Authorization header can hold.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "service/api/caller.h"
#include "service/replication/replica.h"
#include "store/tokens.h"

namespace uptier {

struct Invitation {
  std::string secret;
  std::string token_id;
};

// Stores an invitation to `pop`. `node` may be empty.
absl::StatusOr<Invitation> AddInvitation(Database& db, const std::string& pop,
                                         const std::string& node, absl::Time expires,
                                         const Caller& inviter, absl::Time now);

// Returns the caller who holds the invitation `secret`, or Unauthenticated.
absl::StatusOr<Caller> IdentifyInvited(Replica& replica, string_view secret, absl::Time now);

// Uses up the invitation of `invited`, and ends the trust in the node's earlier certificates.
// Returns the URI for its new one.
absl::StatusOr<std::string> TrustNode(Database& db, const Caller& invited, const std::string& node,
                                      absl::Time now);

// Returns the node whose verified certificate has `uri`, or Unauthenticated if it is revoked.
absl::StatusOr<Caller> IdentifyNode(Replica& replica, const std::string& uri);

// Ends the trust in every certificate of `node`.
absl::Status DistrustNode(Database& db, const std::string& node, string_view actor, absl::Time now);

}  // namespace uptier
