#include "edge/agent/clock_check.h"

#include <algorithm>

#include "base/timestamp.h"

namespace uptier::edge {

absl::StatusOr<absl::Duration> MeasureClockOffset(
    const Clock& clock,
    absl::FunctionRef<absl::Status(v1::GetDutyRequest&, v1::GetDutyResponse&)> get_duty) {
  v1::GetDutyRequest request;
  request.set_part("pops");
  v1::GetDutyResponse response;
  const absl::Time asked = clock.Now();
  RETURN_IF_ERROR(get_duty(request, response));
  const absl::Time services = absl::FromUnixMicros(response.stamp());
  return std::clamp(services, asked, std::max(asked, clock.Now())) - services;
}

std::string ClockWarning(absl::Duration offset) {
  constexpr absl::Duration kTolerance = absl::Seconds(10);
  if (absl::AbsDuration(offset) <= kTolerance) return "";
  return absl::StrCat("the clock is ", FormatAge(absl::AbsDuration(offset)),
                      offset > absl::ZeroDuration() ? " ahead of" : " behind", " the service's");
}

}  // namespace uptier::edge
