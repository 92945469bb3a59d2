#include "edge/agent/witnessing.h"

#include <algorithm>
#include <vector>

#include "base/os/log.h"
#include "base/stable_hash.h"
#include "edge/follower.h"
#include "probes/prober/reach.h"
#include "proto/convert/model/address_rules.h"
#include "uptier/v1/failover.pb.h"

namespace uptier::edge {
namespace {

using Target = v1::GetDutyResponse::Target;

constexpr absl::Duration kAssignmentTimeout = absl::Seconds(5);
constexpr absl::Duration kAssignmentRetry = absl::Seconds(1);
constexpr absl::Duration kIdlePartPoll = absl::Milliseconds(500);

// Two tries fit into half an interval, so the service detects a failure within three intervals.
constexpr int kTimeoutsPerInterval = 4;

// Returns the check for `target`, or nullopt if its method is of a later release or its request is
// not safe to send.
std::optional<ReachCheck> CheckOf(const Target& target, const AddressGuard& guard) {
  ReachCheck check = {
      ReachCheck::Method::kPeer, {}, {0, target.host_header(), target.sni(), target.path()}};
  if (target.method() == "connect") {
    check.method = ReachCheck::Method::kConnect;
  } else if (target.method() == "request") {
    check.method = ReachCheck::Method::kRequest;
    if (!check.request.Check().ok()) return std::nullopt;
  } else if (target.method() != "peer") {
    return std::nullopt;
  }
  for (const v1::GetDutyResponse::Server& server : target.servers()) {
    const absl::StatusOr<IpAddress> address = ParseOriginAddress(server.ip());
    // A peer is where the operator enrolled it, and gets no request that a customer chose.
    if (address.ok() && (check.method == ReachCheck::Method::kPeer || guard.Allows(*address)))
      check.servers.emplace_back(*address, server.port());
  }
  return check;
}

v1::TestifyRequest RunChecks(const v1::GetDutyResponse& assigned, uint64_t turn,
                             absl::Duration timeout, const RenderSettings& settings) {
  const AddressGuard guard = FromProto(assigned.address_rules()).value_or(AddressGuard());
  std::vector<ReachCheck> checks;
  for (const Target& target : assigned.targets()) {
    ReachCheck& check = checks.emplace_back(CheckOf(target, guard).value_or(ReachCheck()));
    check.from = IpAddress::TryParse(settings.bind_address);
  }
  const std::vector<std::optional<ReachOutcome>> outcomes =
      CheckReach(checks, turn, timeout, settings.origin_ca_file);

  v1::TestifyRequest check_results;
  int peers_lost = 0;
  bool peer_reached = false;
  for (int i = 0; i < assigned.targets_size(); ++i) {
    if (!outcomes[i]) continue;
    const ReachOutcome& outcome = *outcomes[i];
    v1::TestifyRequest::Finding& result = *check_results.add_findings();
    result.set_id(assigned.targets(i).id());
    result.set_sight(outcome.up ? "up" : outcome.maintenance ? "maintenance" : "down");
    result.set_detail(outcome.detail);
    peer_reached |= assigned.targets(i).own_peer() && outcome.up;
    peers_lost += assigned.targets(i).own_peer() && !outcome.up ? 1 : 0;
  }
  // `unfit` means isolated. That takes two lost peers: with one, the fault is as likely to be the
  // peer's.
  check_results.set_unfit(peers_lost >= 2 && !peer_reached);
  check_results.set_stamp(assigned.stamp());
  return check_results;
}

}  // namespace

void Witnessing::AddJobs(Scheduler& scheduler, absl::Time now) {
  scheduler.Add(now, [this](const absl::Notification&) {
    const absl::StatusOr<absl::Duration> interval = CheckPart("pops");
    failures_ = interval.ok() ? 0 : failures_ + 1;
    if (failures_ == Follower::kTriesBeforeAlarm) {
      Log(Level::kError, "checks.failed",
          {{"error", interval.status().message()}, {"advice", config_.DescribeAlternatives()}});
    }
    return interval.value_or(kAssignmentRetry);
  });
  scheduler.Add(now, [this](const absl::Notification&) {
    return no_origins_ ? kIdlePartPoll : CheckPart("origins").value_or(kAssignmentRetry);
  });
  scheduler.Add(now, [this, wait = absl::ZeroDuration()](const absl::Notification&) mutable {
    wait -= kIdlePartPoll;
    if (newcomers_.exchange(false) || (wait <= absl::ZeroDuration() && !no_newcomers_))
      wait = CheckPart("newcomers").value_or(kAssignmentRetry);
    return kIdlePartPoll;
  });
}

absl::StatusOr<absl::Duration> Witnessing::CheckPart(const char* part) {
  const auto identify = [&](auto& request) {
    request.set_node(config_.node);
    request.set_witness(config_.witness);
    request.set_part(part);
  };
  v1::GetDutyRequest request;
  identify(request);
  v1::GetDutyResponse assigned;
  RETURN_IF_ERROR(service_.Call(request, assigned, kAssignmentTimeout));
  no_origins_ = assigned.no_origins();
  no_newcomers_ = assigned.no_newcomers();
  const absl::Duration interval =
      std::max(absl::Milliseconds(assigned.interval_ms()), absl::Milliseconds(100));

  if (assigned.targets().empty() && request.part() != "pops") return interval;

  v1::TestifyRequest check_results =
      RunChecks(assigned, Scramble(++turns_), interval / kTimeoutsPerInterval, config_.render);
  identify(check_results);
  v1::TestifyResponse response;
  RETURN_IF_ERROR(service_.Call(check_results, response, kAssignmentTimeout));
  return interval;
}

}  // namespace uptier::edge
