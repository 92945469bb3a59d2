// Whether the service takes this machine's calls, and agrees with its clock.

#pragma once

#include <optional>

#include "doctor/context.h"
#include "uptier/v1/failover.pb.h"

namespace uptier::doctor {

// Adds the fault of a call that failed with `status`, and that later checks depend on.
void AddRefusal(const absl::Status& status, Findings& findings);

// Calls the service as the node or witness of `identity`. Returns the service's time, or nullopt if
// the call failed.
std::optional<absl::Time> CheckServiceAndClock(const v1::GetDutyRequest& identity,
                                               const Context& context, Findings& findings);

}  // namespace uptier::doctor
