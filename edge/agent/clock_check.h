// Compares this machine's clock with the service's.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "base/os/clock.h"
#include "base/status.h"
#include "uptier/v1/failover.pb.h"

namespace uptier::edge {

// Returns how far `clock` is ahead of the service's, at the least: a slow call never counts as an
// offset. `get_duty` calls GetDuty, whose answer has the service's time.
absl::StatusOr<absl::Duration> MeasureClockOffset(
    const Clock& clock,
    absl::FunctionRef<absl::Status(v1::GetDutyRequest&, v1::GetDutyResponse&)> get_duty);

// Returns a warning if `offset` is over 10 s either way, and otherwise "".
std::string ClockWarning(absl::Duration offset);

}  // namespace uptier::edge
