#include "service/api/caller.h"

namespace uptier {

absl::Status Caller::Refuse(string_view needed) const {
  const std::string message = absl::StrCat("this needs the token of ", needed);
  return actor.empty() ? absl::UnauthenticatedError(message) : absl::PermissionDeniedError(message);
}

absl::Status Caller::RequireOperator() const {
  return role == Role::kOperator ? absl::OkStatus() : Refuse("an operator");
}

absl::StatusOr<Zone> Caller::RequireZone(string_view name) const {
  ASSIGN_OR_RETURN(Zone zone, Zone::Parse(name));
  if (role == Role::kOperator ||
      (role == Role::kZone && zone == Zone::Parse(subject).value_or(Zone()))) {
    return zone;
  }
  return Refuse(absl::StrCat("zone ", name, " or of an operator"));
}

absl::StatusOr<Zone> Caller::ZoneOrOwn(string_view name) const {
  if (!name.empty()) return RequireZone(name);
  if (role == Role::kZone) return Zone::Parse(subject);
  RETURN_IF_ERROR(RequireOperator());
  return Zone();
}

absl::Status Caller::RequireReporter() const {
  return (role != Role::kPop && role != Role::kOperator) || actor.empty()
             ? Refuse("a PoP or of an operator")
             : absl::OkStatus();
}

absl::Status Caller::RequireReader() const {
  return role == Role::kWitness || role == Role::kContour ? Refuse("a zone, a PoP or an operator")
                                                          : absl::OkStatus();
}

}  // namespace uptier
