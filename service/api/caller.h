// Who is making an API call, and what they may do.

#pragma once

#include <string>

#include "base/os/fair_mutex.h"
#include "base/text.h"
#include "model/zone.h"
#include "store/tokens.h"

namespace uptier {

// An authenticated client. Each Require method returns the status of Refuse if the caller is not
// allowed.
struct Caller {
  // What is known of a node that is joining, or has joined.
  struct Joining {
    std::string node;  // Empty if an invitation names none.
    std::string certificate_uri;
    // The invitation's token and secret, and the address that the call comes from.
    std::string invitation_id;
    std::string invitation;
    std::string address;
  };

  Role role;
  std::string subject;  // The zone, PoP, witness or contour. Empty for an operator.
  std::string actor;    // The name in the audit log. Empty for an anonymous local caller.
  Joining joining;

  // Returns the name under which the caller shares its limits with the other tokens of its subject.
  // It is empty for an operator, and for an anonymous local caller.
  std::string party() const {
    return subject.empty() ? "" : absl::StrCat(Name(role), " ", FoldCase(subject));
  }

  // Returns the caller's place in the queue of edits.
  Turn turn() const {
    return role == Role::kOperator ? Turn{Turn::kAhead} : Turn{Turn::kShared, FoldCase(subject)};
  }

  absl::Status RequireOperator() const;

  // Returns the zone called `name`, if the caller is the operator or that zone.
  absl::StatusOr<Zone> RequireZone(string_view name) const;

  // Like RequireZone, but `name` may be empty. Then a zone gets itself, and the operator gets the
  // empty Zone, which stands for all zones.
  absl::StatusOr<Zone> ZoneOrOwn(string_view name) const;

  // Allows the operator, and a PoP that has authenticated.
  absl::Status RequireReporter() const;

  // Refuses the tokens of witnesses and contours, which are for one job each.
  absl::Status RequireReader() const;

  // Returns the error for a call that needs the token of `needed`: Unauthenticated for an anonymous
  // caller, and otherwise PermissionDenied.
  absl::Status Refuse(string_view needed) const;
};

}  // namespace uptier
