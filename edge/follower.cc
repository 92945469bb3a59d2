#include "edge/follower.h"

#include <algorithm>
#include <random>

#include "base/text.h"

namespace uptier::edge {
namespace {

constexpr absl::Duration kFirstPause = absl::Milliseconds(200);
constexpr absl::Duration kLongestPause = absl::Seconds(5);

}  // namespace

Follower::Follower(const ConnectionOptions& connection, std::string pop, Scope scope,
                   HeldPlan saved, Listener listener)
    : connection_(connection),
      pop_(std::move(pop)),
      scope_(scope),
      listener_(std::move(listener)),
      plan_(std::move(saved)) {
  status_.Set(std::make_shared<const absl::Status>(absl::UnavailableError("not connected yet")));
  thread_ = std::thread(&Follower::Run, this);
}

const HeldPlan& Follower::Stop() {
  if (thread_.joinable()) {
    stop_.Notify();
    connection_.Close();
    thread_.join();
  }
  return plan_;
}

void Follower::Run() {
  std::mt19937 random(std::random_device{}());
  absl::Duration pause = kFirstPause;
  do {
    absl::Status ended = WatchOnce();
    pause = status().ok() ? kFirstPause : std::min(2 * pause, kLongestPause);
    status_.Set(std::make_shared<const absl::Status>(std::move(ended)));
    ++failures_;
    // The pause has jitter, so that a fleet does not return to a restarted service all at once.
  } while (!stop_.WaitForNotificationWithTimeout(pause *
                                                 std::uniform_real_distribution(0.5, 1.0)(random)));
}

absl::Status Follower::WatchOnce() {
  v1::WatchRequest request;
  request.set_pop(pop_);
  request.set_since_version(plan_.version);
  request.set_state_id(plan_.state_id);
  request.set_sites(true);
  request.set_skip_addresses(scope_ == Scope::kSites);
  request.set_purge_logs(scope_ == Scope::kSites);
  request.set_fleet_states(true);

  v1::WatchResponse update;
  return connection_.Watch(request, [&](const v1::WatchResponse& chunk) {
    update.MergeFrom(chunk);
    return chunk.complete() ? Adopt(std::exchange(update, {})) : absl::OkStatus();
  });
}

absl::Status Follower::Adopt(const v1::WatchResponse& update) {
  // A service that was started on an empty folder by mistake must not stop every site from being
  // served.
  if (update.state_id() != plan_.state_id && 2 * update.sites_size() < std::ssize(plan_.sites)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the service has a new state with ", update.sites_size(), " of ",
                     Count(plan_.sites.size(), "named origin"),
                     ", so the last plan stays: restore the service's backup, register the rest, "
                     "or delete the saved plan and restart"));
  }
  if (!update.snapshot() && !plan_.CanApply(update)) {
    plan_.version = 0;
    return absl::AbortedError("a site has purges that this plan lacks, so all of it is read again");
  }
  const std::vector<v1::Origin> removed = plan_.Apply(update);
  RETURN_IF_ERROR(listener_({plan_, update, removed}));
  status_.Set(std::make_shared<const absl::Status>());
  failures_ = 0;
  return absl::OkStatus();
}

}  // namespace uptier::edge
