#include "service/agents/report_relay.h"

#include "absl/strings/str_split.h"
#include "base/os/digest.h"
#include "uptier/v1/failover.pb.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier {
namespace {

// Bounds the outbox while the database is down. Agents soon repeat a report that is dropped.
constexpr size_t kMostMessagesWaiting = 10'000;

void Record(const v1::TestifyRequest& request, HealthController& health_controller) {
  std::vector<CheckResult> results;
  for (const v1::TestifyRequest::Finding& result : request.findings()) {
    // An unknown status is skipped, since a later release may add statuses.
    if (const std::optional<CheckStatus> status = ParseCheckStatus(result.sight()))
      results.push_back({result.id(), *status, result.detail()});
  }
  const bool covers_pops = request.part().empty() || request.part() == "pops";
  health_controller.RecordResults({request.witness(), request.node()}, std::move(results),
                                  covers_pops ? std::optional(request.unfit()) : std::nullopt,
                                  absl::FromUnixMicros(request.stamp()));
}

}  // namespace

void ReportRelay::Broadcast(const v1::TestifyRequest& request) {
  Send({"testimony", request.SerializeAsString()});
}

void ReportRelay::Broadcast(const v1::ReportNodeRequest& report) {
  Send({"report", report.SerializeAsString()});
}

absl::StatusOr<std::string> ReportRelay::BroadcastAdHocCheck(const std::string& target) {
  ASSIGN_OR_RETURN(const std::string id, RandomHex(8));
  std::string subject = "inquiry " + id;
  Send({"inquiry", absl::StrCat(subject, "\n", target)});
  return subject;
}

void ReportRelay::Send(RelayMessage message) {
  Deliver(message);
  if (!publisher_.store().shared()) return;
  const absl::MutexLock lock(&mutex_);
  if (outbox_.size() < kMostMessagesWaiting) outbox_.push_back(std::move(message));
}

std::vector<RelayMessage> ReportRelay::TakeOutbox() {
  const absl::MutexLock lock(&mutex_);
  return std::exchange(outbox_, {});
}

void ReportRelay::Deliver(const RelayMessage& message) {
  if (v1::TestifyRequest request;
      message.kind == "testimony" && request.ParseFromString(message.body))
    Record(request, health_controller_);
  if (v1::ReportNodeRequest report;
      message.kind == "report" && report.ParseFromString(message.body)) {
    node_statuses_.Note(report.node(),
                        {clock_.Now(), report.applied_version(), report.bypassed(),
                         report.ignores_purges(), report.error(), report.warning(), report.fault(),
                         report.has_module(), report.serves_peers()});
    health_controller_.RecordFault(report.node(), report.fault());
  }
  if (message.kind != "inquiry") return;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(message.body, absl::MaxSplits('\n', 1));
  if (absl::StatusOr<CheckTarget> ad_hoc = CheckTarget::About(parts.second, *publisher_.plan());
      ad_hoc.ok()) {
    ad_hoc->subject = parts.first;
    health_controller_.StartAdHocCheck(*std::move(ad_hoc));
  }
}

}  // namespace uptier
