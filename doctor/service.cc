#include "doctor/service.h"

#include "doctor/agent_notes.h"
#include "edge/agent/clock_check.h"

namespace uptier::doctor {

void AddRefusal(const absl::Status& status, Findings& findings) {
  string_view remedy =
      "Start the service, open its gRPC port to this machine, and check the address and the TLS "
      "settings that it is called with.";
  if (absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status)) {
    remedy =
        "A node needs its own PoP's token or certificate, under [service] in agent.toml. One "
        "whose certificate is revoked must be invited, and join again. To check "
        "the fleet, use an operator's token.";
  } else if (absl::IsNotFound(status)) {
    remedy =
        "Correct agent.toml and the files that it names, or enrol the node with `uptier node add`.";
  }
  findings.Fault(Check::kService, "", status.message(), remedy);
}

std::optional<absl::Time> CheckServiceAndClock(const v1::GetDutyRequest& identity,
                                               const Context& context, Findings& findings) {
  const absl::StatusOr<absl::Duration> offset = edge::MeasureClockOffset(
      context.clock, [&](v1::GetDutyRequest& request, v1::GetDutyResponse& response) {
        request.MergeFrom(identity);
        return context.call(request, response);
      });
  if (!offset.ok()) {
    AddRefusal(offset.status(), findings);
    return std::nullopt;
  }
  if (const std::string warning = edge::ClockWarning(*offset); !warning.empty())
    findings.Add(FindingOfNote("this machine", warning));
  return context.clock.Now() - *offset;
}

}  // namespace uptier::doctor
