#include "edge/agent/probing.h"

#include <algorithm>

#include "base/os/log.h"
#include "proto/convert/model/address_rules.h"

namespace uptier::edge {
namespace {

// A probe of a dead address holds its thread for seconds.
constexpr int kThreads = 16;

constexpr absl::Duration kProbeCallTimeout = absl::Seconds(20);
constexpr absl::Duration kRetryInterval = absl::Seconds(2);
constexpr absl::Duration kLongestBetweenAssignments = absl::Minutes(1);
constexpr absl::Duration kLongestIdle = absl::Milliseconds(500);
constexpr absl::Duration kSendInterval = absl::Seconds(1);
constexpr size_t kMostUnsent = 5000;  // This many fit in one message.

absl::Status AddTasks(const v1::GetAssignmentResponse::Target& target, const AddressGuard& guard,
                      std::vector<ProbeTask>& tasks) {
  ASSIGN_OR_RETURN(const IpAddress address, ParseOriginAddress(target.ip()));
  // A peer is where the operator enrolled it, and gets no request.
  if (target.pop().empty() || !target.requests().empty()) RETURN_IF_ERROR(guard.Check(address));
  tasks.push_back({address,
                   {target.ports().begin(), target.ports().end()},
                   target.pop(),
                   target.zone(),
                   {},
                   !target.has_other_ports()});
  for (const v1::GetAssignmentResponse::Request& request : target.requests()) {
    const TimedRequest timed = {static_cast<uint16_t>(request.port()), request.host_header(),
                                request.sni(), request.path()};
    RETURN_IF_ERROR(timed.Check());
    tasks.push_back({.address = address, .zone = request.zone(), .request = timed});
  }
  return absl::OkStatus();
}

std::optional<v1::Sample> Probe(const ProbeTask& task, const RenderSettings& settings) {
  const std::optional<IpAddress> from = IpAddress::TryParse(settings.bind_address);
  v1::Sample sample;
  sample.set_target(task.pop.empty() ? task.address.ToString() : task.pop);
  sample.set_zone(task.zone);
  if (!task.request) {
    const std::optional<float> rtt_ms = TimeConnect(task.address, task.ports, from);
    sample.set_rtt_ms(rtt_ms.value_or(0));
    return rtt_ms && (*rtt_ms > 0 || task.reports_loss) ? std::optional(sample) : std::nullopt;
  }
  const absl::StatusOr<FirstByte> timed =
      TimeFirstByte(task.address, *task.request, settings.origin_ca_file, from);
  // One customer's broken path must not count as loss for an address that others share.
  if (!timed.ok()) {
    Log(Level::kDebug, "probe.failed",
        {{"host", task.request->host_header}, {"error", timed.status().message()}});
    return std::nullopt;
  }
  sample.set_rtt_ms(timed->rtt_ms);
  sample.set_ttfb_ms(timed->ttfb_ms);
  return sample;
}

}  // namespace

std::vector<ProbeTask> TasksOf(const v1::GetAssignmentResponse& assignment, Warnings& warnings) {
  const AddressGuard guard = FromProto(assignment.address_rules()).value_or(AddressGuard());
  std::vector<ProbeTask> tasks;
  for (const v1::GetAssignmentResponse::Target& target : assignment.targets()) {
    if (const absl::Status added = AddTasks(target, guard, tasks); !added.ok())
      warnings.Skipped("the assignment", "target", added.message());
  }
  return tasks;
}

void Probing::AddJobs(Scheduler& scheduler) {
  scheduler.Add(clock_.Now(), [this](const absl::Notification&) { return FetchAssignment(); });
  scheduler.Add(clock_.Now(), [this](const absl::Notification&) {
    SendSamples();
    return kSendInterval;
  });
  for (int i = 0; i < kThreads; ++i)
    scheduler.Add(clock_.Now(), [this](const absl::Notification&) { return ProbeOne(); });
}

absl::Duration Probing::FetchAssignment() {
  v1::GetAssignmentRequest request;
  request.set_node(config_.node);
  v1::GetAssignmentResponse assignment;
  const absl::Status status = service_.Call(request, assignment, kProbeCallTimeout);
  if (status.message() != std::exchange(last_error_, std::string(status.message())) &&
      !status.ok() && !absl::IsCancelled(status)) {
    Log(Level::kWarning, "assignment.failed", {{"error", last_error_}});
  }
  if (!status.ok()) return kRetryInterval;

  Warnings warnings;
  const absl::Duration round =
      std::max(absl::Milliseconds(assignment.round_ms()), absl::Seconds(1));
  schedule_.Assign(TasksOf(assignment, warnings), round, clock_.Now());
  LogWarnings(warnings);
  return std::min(round / 2, kLongestBetweenAssignments);
}

absl::Duration Probing::ProbeOne() {
  const absl::Time began = clock_.Now();
  const std::optional<ProbeTask> task = schedule_.Take(began);
  if (std::optional<v1::Sample> sample = task ? Probe(*task, config_.render) : std::nullopt) {
    sample->set_pop(config_.pop);
    const absl::MutexLock lock(&mutex_);
    if (unsent_.size() < kMostUnsent) unsent_.push_back(*std::move(sample));
  }
  return std::min(schedule_.NextTurn() - began, kLongestIdle);
}

// The service dates the samples, so a node's wrong clock does no harm. Samples that cannot be sent
// now are dropped, since they would be misdated later.
void Probing::SendSamples() {
  v1::ReportProbesRequest request;
  {
    const absl::MutexLock lock(&mutex_);
    for (v1::Sample& sample : std::exchange(unsent_, {}))
      *request.add_samples() = std::move(sample);
  }
  v1::ReportProbesResponse response;
  if (request.samples().empty() || !service_.Call(request, response, kProbeCallTimeout).ok())
    return;
  for (const auto& [cause, count] : response.dropped())
    Log(Level::kWarning, "samples.dropped", {{"cause", cause}, {"count", count}});
}

}  // namespace uptier::edge
