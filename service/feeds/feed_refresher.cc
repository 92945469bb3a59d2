#include "service/feeds/feed_refresher.h"

#include "base/os/log.h"
#include "ipranges/fetch/refresh.h"

namespace uptier {

absl::StatusOr<bool> FeedRefresher::Refresh(const FeedSource& source, const Config& config,
                                            bool force, const absl::Notification& stop) {
  FetchContext context = {
      .clock = clock_,
      .stop = stop,
      .ca_file = config.fetch_ca_file,
      .report = [&](const std::string& message) {
        Log(Level::kDebug, "feed.progress", {{"feed", source.vendor}, {"message", message}});
      }};
  Slot* slot = nullptr;
  {
    const absl::MutexLock lock(&mutex_);
    context.random.seed(random_());
    slot = &slots_[source.vendor];
  }
  const absl::MutexLock refresh_lock(&slot->refreshing);
  const Metrics::Timer timer(metrics_, Metrics::Work::kFetch);
  absl::StatusOr<bool> changed = RefreshFeed(source, folder_, force, context);
  if (absl::IsCancelled(changed.status())) return changed;
  {
    const absl::MutexLock lock(&mutex_);
    slot->last_error = std::string(changed.status().message());
  }
  if (!changed.ok()) {
    metrics_.CountFetch(source.vendor, "failed");
    Log(Level::kWarning, "feed.failed",
        {{"feed", source.vendor}, {"error", changed.status().message()}});
    return changed;
  }
  const string_view outcome = *changed ? "changed" : "unchanged";
  metrics_.CountFetch(source.vendor, outcome);
  Log(Level::kInfo, "feed.refreshed", {{"feed", source.vendor}, {"outcome", outcome}});
  if (!*changed) return false;
  // The upload comes first. Otherwise a new leader that took over at once would take the plan back
  // to the older copy.
  absl::Status status = replica_.UploadFeeds();
  status.Update(planner_.AdoptFeed(source.vendor));
  RETURN_IF_ERROR(status);
  return true;
}

absl::Duration FeedRefresher::Jittered(absl::Duration interval) {
  const absl::MutexLock lock(&mutex_);
  return interval * std::uniform_real_distribution(0.9, 1.1)(random_);
}

FeedState FeedRefresher::StateOf(const FeedSource& source) const {
  FeedState state = folder_.ReadState(source);
  // A former leader's own errors are outdated by the state that the new leader shares.
  if (!replica_.leads()) return state;
  const absl::MutexLock lock(&mutex_);
  if (const auto slot = slots_.find(source.vendor); slot != slots_.end()) {
    state.last_error = slot->second.last_error.value_or(state.last_error);
  }
  return state;
}

}  // namespace uptier
