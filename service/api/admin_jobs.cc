// The calls that run one of the leader's jobs ahead of its time.

#include "base/os/clock.h"
#include "base/text.h"
#include "service/api/admin_api.h"
#include "service/api/audit.h"
#include "service/config/setup.h"
#include "service/feeds/feed_refresher.h"
#include "service/planning/planner.h"
#include "service/planning/publisher.h"
#include "store/store.h"

namespace uptier::api {
namespace {

// Returns Unavailable unless this replica leads, so that a client which knows all the replicas
// tries the next.
absl::Status RequireLeader(Store& store) {
  return store.Read([&](Database& db) { return store.CheckFence(db); });
}

}  // namespace

absl::Status Replan(const JobParts& parts, const Caller& caller,
                    const v1::ReplanRequest& /*request*/, v1::ReplanResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  RETURN_IF_ERROR(RequireLeader(parts.store));
  RETURN_IF_ERROR(Audit(parts.store, parts.clock.Now(), caller, "replan", ""));
  RETURN_IF_ERROR(parts.planner.EndRound());
  if (parts.setup.Get()->config.selection_mode == kShadow) {
    response.set_warning("selection is in shadow mode: see `uptier shadow report`");
  } else if (parts.publisher.plan()->alarmed()) {
    response.set_warning("most PoPs look down, so the plan is frozen: see `uptier health`");
  } else if (parts.publisher.inputs()->operator_state.frozen) {
    response.set_warning("the plan is frozen, so the round did not change it");
  }
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status RefreshFeed(const JobParts& parts, const Caller& caller,
                         const v1::RefreshFeedRequest& request, v1::RefreshFeedResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  const std::vector<FeedSource> feeds = setup->config.ActiveFeeds();
  const auto source = std::ranges::find(feeds, VendorName(request.name()), &FeedSource::vendor);
  if (source == feeds.end()) {
    return absl::NotFoundError(absl::StrCat("no feed ", Quote(request.name()), " is configured"));
  }
  RETURN_IF_ERROR(RequireLeader(parts.store));
  if (!setup->config.fetch_enabled) return BadInput("fetch.enabled is false");
  RETURN_IF_ERROR(Audit(parts.store, parts.clock.Now(), caller,
                        request.force() ? "feed.force" : "feed.refresh", source->vendor));
  ASSIGN_OR_RETURN(const bool changed,
                   parts.feeds.Refresh(*source, setup->config, request.force(), parts.stopping));
  response.set_changed(changed);
  return absl::OkStatus();
}

}  // namespace uptier::api
