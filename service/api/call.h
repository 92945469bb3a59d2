// One API call: who is making it, and what they may do.

#pragma once

#include <string>

#include "service/app/service.h"
#include "store/tokens.h"

namespace uptier {

struct Call {
  Service& service;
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

  // Unavailable on any other replica, so that a client which knows them all moves on.
  absl::Status RequireLeader() const;

  // Refuses a change that the next update from the main service would undo.
  absl::Status RequireOwnZones() const;

  // Records an action that has no transaction of its own to be recorded in.
  absl::Status Audit(const std::string& action, const std::string& detail) const;

  // The status of a call that this caller may not make.
  absl::Status Refuse(string_view needed) const;
};

}  // namespace uptier
