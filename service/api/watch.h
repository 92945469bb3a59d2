// The handler of Watch, from upstream.proto. It neither waits nor sends, so a watcher needs no
// thread:
//
//   ASSIGN_OR_RETURN(Watcher watcher, Watcher::Open(updates, caller, request));
//   while (watcher.IsBehind()) {
//     ASSIGN_OR_RETURN(const std::shared_ptr<const std::string> bytes, watcher.Next());
//     Send(*bytes);
//   }

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "absl/synchronization/mutex.h"
#include "service/api/caller.h"
#include "service/api/parts.h"
#include "service/api/watch_encoder.h"

namespace uptier::api {

// The updates that watchers have lately begun. Those in the same state, such as a PoP's nodes,
// share each chunk: it is serialized when the first needs it, and freed when the last has sent it.
// Thread-safe.
class SharedUpdates {
 public:
  explicit SharedUpdates(const WatchParts& parts) : parts_(parts) {}

  // Lets no more watchers join the updates that have begun. Until then, all their chunks are kept,
  // so call it every second or so.
  void Forget();

 private:
  friend class Watcher;
  class Chunk;
  struct Listing;

  // Returns the empty chunk that comes before the first of the update from `state`.
  absl::StatusOr<std::shared_ptr<Chunk>> Begin(const WatchState& state);
  std::shared_ptr<const WatchEntries> EntriesFor(const WatchState& state);

  const WatchParts& parts_;
  absl::Mutex mutex_;
  // The first number of each key is the version that the update leads to.
  std::map<std::tuple<uint64_t, uint64_t, bool, bool>, std::shared_ptr<Listing>> listings_
      ABSL_GUARDED_BY(mutex_);
  std::map<std::pair<uint64_t, WatchState>, std::shared_ptr<Chunk>> begun_ ABSL_GUARDED_BY(mutex_);
};

// One watcher's place in the plan's updates. Not thread-safe.
class Watcher {
 public:
  // Returns an error unless `caller` may watch.
  static absl::Status Authorize(const Caller& caller);

  static absl::StatusOr<Watcher> Open(SharedUpdates& updates, const Caller& caller,
                                      const v1::WatchRequest& request);

  // Returns whether there is a chunk to send. The first update is sent even if it is empty.
  bool IsBehind() const;
  // Returns whether some chunks of an update have been taken, and not all.
  bool in_update() const { return last_ != nullptr; }
  bool follows_addresses() const { return !state_.skip_addresses; }

  // Returns the next WatchResponse, serialized. It may have to compare plans: see PlanChanges.
  absl::StatusOr<std::shared_ptr<const std::string>> Next();

 private:
  Watcher(SharedUpdates& updates, WatchState state)
      : updates_(&updates), state_(std::move(state)) {}

  SharedUpdates* updates_;
  WatchState state_;
  bool has_begun_ = false;
  std::shared_ptr<SharedUpdates::Chunk> last_;
};

}  // namespace uptier::api
