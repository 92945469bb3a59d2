#include "service/api/watch_encoder.h"

#include <algorithm>
#include <ranges>

#include "proto/convert/convert.h"
#include "proto/convert/origins.h"

namespace uptier::api {
namespace {

constexpr size_t kEntriesPerChunk = 1000;

// A site with many purges is large, and clients commonly take 4 MB in a message. A site that is
// larger than this has a chunk to itself.
constexpr size_t kSiteBytesPerChunk = size_t{1} << 20;

// Returns whether the two have the same address rules, and the same nodes, drained or not.
bool HaveTheSameNodes(const Deployment& a, const Deployment& b) {
  const auto is_the_same = [](Node one, const Node& other) {
    one.drained = other.drained;
    return one == other;
  };
  return &a == &b || (a.allowed_ranges == b.allowed_ranges && a.fleet_ranges == b.fleet_ranges &&
                      std::ranges::equal(std::views::values(a.nodes), std::views::values(b.nodes),
                                         is_the_same));
}

}  // namespace

WatchEncoder::WatchEncoder(WatchState state, PopId edge, std::shared_ptr<const WatchEntries> update)
    : state_(std::move(state)), edge_(edge), update_(std::move(update)), plan_(*update_->plan) {
  if (state_.withheld != nullptr) withheld_ = *state_.withheld;
}

v1::WatchResponse WatchEncoder::Next() {
  v1::WatchResponse chunk;
  chunk.set_plan_version(plan_.version());
  chunk.set_state_id(state_.state_id);
  chunk.set_snapshot(update_->snapshot);
  size_t site_bytes = 0;
  for (size_t count = 0; next_entry_ < update_->entries.size(); ++count, ++next_entry_) {
    if (count == kEntriesPerChunk) return chunk;
    const OriginId& entry = update_->entries[next_entry_];
    if (!entry.named()) {
      AddAddress(entry, chunk);
      continue;
    }
    if (!left_over_) left_over_ = SiteOrRemoval(entry.hostname);
    site_bytes += left_over_->ByteSizeLong();
    if (count > 0 && site_bytes > kSiteBytesPerChunk) return chunk;
    if (!left_over_->sites().empty())
      chunk.mutable_sites()->AddAllocated(left_over_->mutable_sites()->ReleaseLast());
    chunk.MergeFrom(*left_over_);
    left_over_.reset();
  }
  Complete(chunk);
  return chunk;
}

void WatchEncoder::Complete(v1::WatchResponse& chunk) {
  chunk.set_complete(true);
  const WatchState before = state_;
  state_.version = plan_.version();
  state_.withheld =
      withheld_.empty() ? nullptr : std::make_shared<const std::set<std::string>>(withheld_);
  if (!state_.sites) return;
  state_.overrides_fingerprint = OverridesFingerprint(plan_);
  state_.deployment = plan_.overrides().deployment;
  if (update_->snapshot || before.deployment == nullptr) {
    *chunk.mutable_fleet() = FleetToProto(plan_, edge_);
  } else if (state_.overrides_fingerprint != before.overrides_fingerprint ||
             (before.deployment != state_.deployment && *before.deployment != *state_.deployment)) {
    *chunk.mutable_fleet() =
        state_.fleet_states && HaveTheSameNodes(*before.deployment, *state_.deployment)
            ? FleetStatesToProto(plan_, edge_)
            : FleetToProto(plan_, edge_);
  }
}

void WatchEncoder::AddAddress(const OriginId& entry, v1::WatchResponse& chunk) const {
  if (plan_.Lists(entry)) {
    *chunk.add_origins() = EntryToProto(entry, plan_, edge_);
  } else {
    chunk.add_removed_ids(entry.ToString());
  }
}

// The origin is looked up by hostname alone, since that may have passed to another zone.
v1::WatchResponse WatchEncoder::SiteOrRemoval(const std::string& hostname) {
  v1::WatchResponse part;
  const NamedOrigin* origin = plan_.overrides().origins.Find({.hostname = hostname});
  const bool waits = origin != nullptr && !origin->unproven.empty();
  if (waits) part.set_awaits_witnesses(true);
  const uint64_t held = withheld_.erase(hostname) > 0 || update_->snapshot ? 0 : state_.version;
  // A new site with nowhere to go yet would only cost every node one more reload.
  if (waits && origin->ServersFor(plan_.For(edge_).contour_name()).empty()) {
    withheld_.insert(hostname);
    origin = nullptr;
  }
  if (origin == nullptr) {
    part.add_removed_hostnames(hostname);
  } else {
    *part.add_sites() =
        SiteToProto(*origin, plan_, edge_, state_.purge_logs ? std::optional(held) : std::nullopt);
  }
  return part;
}

}  // namespace uptier::api
