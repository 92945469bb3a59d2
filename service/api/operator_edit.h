// The steps that every handler which changes the operator state shares.

#pragma once

#include <string>

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "service/planning/planner.h"
#include "service/planning/publisher.h"

namespace uptier::api {

// Checks that the caller is the operator, audits and publishes `edit`, and sets the plan version in
// `response`.
absl::Status EditOperatorState(const OperatorParts& parts, const Caller& caller,
                               const std::string& action, const std::string& detail, auto& response,
                               Planner::OperatorEdit edit) {
  RETURN_IF_ERROR(caller.RequireOperator());
  RETURN_IF_ERROR(parts.planner.EditOperatorState(
      {.actor = caller.actor, .action = action, .detail = detail}, edit));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

}  // namespace uptier::api
