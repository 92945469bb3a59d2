// How every call that changes the operator's controls goes about it.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "service/api/call.h"

namespace uptier::api {

using OperatorEdit = absl::FunctionRef<absl::Status(OperatorState&, const Measurements&)>;

// Audits and publishes the edit, and puts the new version in `response`.
absl::Status EditOperatorState(const Call& call, const std::string& action,
                               const std::string& detail, auto& response, OperatorEdit edit) {
  RETURN_IF_ERROR(call.RequireOperator());
  RETURN_IF_ERROR(call.service.planner().EditOperatorState(
      {.actor = call.actor, .action = action, .detail = detail}, edit));
  response.set_plan_version(call.service.plan()->version());
  return absl::OkStatus();
}

}  // namespace uptier::api
