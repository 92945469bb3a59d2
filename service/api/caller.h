// Who is making an API call, and what they may do.

#pragma once

#include <string>

#include "model/zone.h"
#include "store/tokens.h"

namespace uptier {

struct Caller {
  Role role;
  std::string subject;  // Whose token it is.
  std::string actor;    // For the audit log. Empty if nobody needed to say who they are.

  absl::Status RequireOperator() const;

  // The operator, or that zone itself.
  absl::StatusOr<Zone> RequireZone(string_view name) const;

  // The same, but with no name, a zone means itself, and the operator means no one zone.
  absl::StatusOr<Zone> ZoneOrOwn(string_view name) const;

  // The operator, or a PoP that has said who it is.
  absl::Status RequireReporter() const;

  // Refuses the tokens of witnesses and contours, which are for one job each.
  absl::Status RequireReader() const;

  // The status of a call that this caller may not make.
  absl::Status Refuse(string_view needed) const;
};

}  // namespace uptier
