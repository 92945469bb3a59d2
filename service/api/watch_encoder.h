// Turns one update of the plan into the messages of Watch, which are its *chunks*.

#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/plan/plan.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier::api {

// What a watcher has asked for, and what it holds. Watchers in equal states get the same chunks.
struct WatchState {
  std::string pop;
  bool sites = false;
  bool skip_addresses = false;
  bool purge_logs = false;
  bool fleet_states = false;
  std::string state_id;

  uint64_t version = 0;  // 0 if it has no plan.
  // The sites in the plan that it was told to remove, and so holds no purges of. Null for none.
  std::shared_ptr<const std::set<std::string>> withheld;
  // What the last Fleet message that it got was made from.
  std::shared_ptr<const Deployment> deployment;
  uint64_t overrides_fingerprint = 0;

  auto operator<=>(const WatchState&) const = default;
};

// The entries that an update has for any PoP.
struct WatchEntries {
  std::shared_ptr<const Plan> plan;
  bool snapshot = false;
  std::vector<OriginId> entries;
};

// Makes the chunks of one update, one at a time, so that a snapshot is never in memory whole.
class WatchEncoder {
 public:
  // `edge` is the id of the state's PoP in the update's plan, or kNoPop.
  WatchEncoder(WatchState state, PopId edge, std::shared_ptr<const WatchEntries> update);

  // Returns the next chunk. It must not be called after one that is `complete`.
  v1::WatchResponse Next();

  // Returns the state of a watcher that has had every chunk.
  const WatchState& state_after() const { return state_; }

 private:
  void AddAddress(const OriginId& entry, v1::WatchResponse& chunk) const;
  v1::WatchResponse SiteOrRemoval(const std::string& hostname);
  void Complete(v1::WatchResponse& chunk);

  WatchState state_;
  const PopId edge_;
  const std::shared_ptr<const WatchEntries> update_;
  const Plan& plan_;
  std::set<std::string> withheld_;
  size_t next_entry_ = 0;
  std::optional<v1::WatchResponse> left_over_;  // The next entry's site, if it did not fit.
};

}  // namespace uptier::api
