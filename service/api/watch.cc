#include "service/api/watch.h"

#include "absl/base/call_once.h"
#include "service/planning/plan_feed.h"
#include "service/planning/publisher.h"
#include "service/telemetry/metrics.h"

namespace uptier::api {

// A link in an update's list of chunks. The last that has been made has the encoder.
class SharedUpdates::Chunk {
 public:
  explicit Chunk(std::unique_ptr<WatchEncoder> encoder) : encoder_(std::move(encoder)) {}
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;

  std::shared_ptr<Chunk> Next() {
    absl::call_once(made_next_, [this] {
      const v1::WatchResponse message = encoder_->Next();
      next_ = std::make_shared<Chunk>(std::move(encoder_));
      next_->bytes = std::make_shared<const std::string>(message.SerializeAsString());
      next_->snapshot = message.snapshot();
      if (message.complete())
        next_->state_after = std::exchange(next_->encoder_, {})->state_after();
    });
    return next_;
  }

  std::shared_ptr<const std::string> bytes;
  bool snapshot = false;
  std::optional<WatchState> state_after;  // Set in the last chunk.

 private:
  absl::once_flag made_next_;
  std::unique_ptr<WatchEncoder> encoder_;
  std::shared_ptr<Chunk> next_;
};

struct SharedUpdates::Listing {
  absl::once_flag made;
  WatchEntries update;
};

void SharedUpdates::Forget() {
  // These two are destroyed after the lock is released.
  decltype(listings_) listings;
  decltype(begun_) begun;
  const absl::MutexLock lock(&mutex_);
  listings.swap(listings_);
  begun.swap(begun_);
}

std::shared_ptr<const WatchEntries> SharedUpdates::EntriesFor(const WatchState& state) {
  const uint64_t newest = parts_.plan_feed.current()->version();
  absl::ReleasableMutexLock lock(&mutex_);
  const std::shared_ptr<Listing> listing =
      listings_
          .try_emplace({newest, state.version, state.sites, state.skip_addresses},
                       std::make_shared<Listing>())
          .first->second;
  lock.Release();
  absl::call_once(listing->made, [&] {
    PlanFeed::Update found =
        parts_.plan_feed.Since(state.version, state.skip_addresses ? PlanFeed::Scope::kNamedOrigins
                                                                   : PlanFeed::Scope::kAll);
    WatchEntries& update = listing->update = {found.plan, state.version == 0 || !found.changed};
    if (!update.snapshot) {
      update.entries = *std::move(found.changed);
    } else {
      update.entries =
          state.skip_addresses ? found.plan->overrides().origins.IdsIn({}) : found.plan->Entries();
    }
    std::erase_if(update.entries, [&](const OriginId& entry) {
      return entry.named() ? !state.sites : state.skip_addresses;
    });
  });
  return {listing, &listing->update};
}

absl::StatusOr<std::shared_ptr<SharedUpdates::Chunk>> SharedUpdates::Begin(
    const WatchState& state) {
  const std::shared_ptr<const WatchEntries> update = EntriesFor(state);
  PopId edge = kNoPop;
  if (!state.pop.empty()) {
    ASSIGN_OR_RETURN(edge, update->plan->pops().Require(state.pop));
  }
  auto start = std::make_shared<Chunk>(std::make_unique<WatchEncoder>(state, edge, update));
  // A slow reader keeps the chunks that a quicker one has made, which for millions of addresses
  // would be gigabytes.
  constexpr size_t kMostEntriesShared = 250'000;
  if (update->entries.size() > kMostEntriesShared) return start;
  const absl::MutexLock lock(&mutex_);
  return begun_.try_emplace({update->plan->version(), state}, std::move(start)).first->second;
}

absl::Status Watcher::Authorize(const Caller& caller) {
  return caller.role == Role::kPop || caller.role == Role::kOperator
             ? absl::OkStatus()
             : caller.Refuse("a PoP or of an operator");
}

absl::StatusOr<Watcher> Watcher::Open(SharedUpdates& updates, const Caller& caller,
                                      const v1::WatchRequest& request) {
  RETURN_IF_ERROR(Authorize(caller));
  const WatchParts& parts = updates.parts_;
  const std::string state_id = parts.publisher.state_id();
  const bool from_elsewhere = !request.state_id().empty() && request.state_id() != state_id;
  // The reader may come from a replica that is ahead of this one, and must not be sent an older
  // plan.
  if (parts.publisher.store().shared() && !from_elsewhere &&
      request.since_version() > parts.plan_feed.current()->version()) {
    RETURN_IF_ERROR(parts.publisher.Sync());
  }
  return Watcher(updates, {.pop = request.pop().empty() ? caller.subject : request.pop(),
                           .sites = request.sites(),
                           .skip_addresses = request.skip_addresses(),
                           .purge_logs = request.purge_logs(),
                           .fleet_states = request.fleet_states(),
                           .state_id = state_id,
                           .version = from_elsewhere ? 0 : request.since_version()});
}

bool Watcher::IsBehind() const {
  return !has_begun_ || in_update() ||
         updates_->parts_.plan_feed.current()->version() != state_.version;
}

absl::StatusOr<std::shared_ptr<const std::string>> Watcher::Next() {
  has_begun_ = true;
  const bool begins = !in_update();
  if (begins) {
    ASSIGN_OR_RETURN(last_, updates_->Begin(state_));
  }
  const std::shared_ptr<SharedUpdates::Chunk> chunk = last_ = last_->Next();
  if (begins && chunk->snapshot) updates_->parts_.metrics.CountSnapshot();
  if (chunk->state_after) {
    state_ = *chunk->state_after;
    last_ = nullptr;
  }
  return chunk->bytes;
}

}  // namespace uptier::api
