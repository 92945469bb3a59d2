// The handler of Watch, from upstream.proto.

#include <memory>
#include <string>
#include <vector>

#include "proto/convert/convert.h"
#include "proto/convert/origins.h"
#include "service/api/upstream_api.h"
#include "service/planning/plan_feed.h"
#include "service/planning/publisher.h"
#include "service/telemetry/metrics.h"

namespace uptier::api {
namespace {

constexpr size_t kEntriesPerChunk = 1000;

// A site with many purged URLs is large, and clients commonly take 4 MB in a message.
constexpr size_t kSiteBytesPerChunk = size_t{1} << 20;
constexpr absl::Duration kCheckInterval = absl::Milliseconds(250);

// Sends plan updates to one watcher, in chunks, with only the entries that it asked for.
class UpdateSender {
 public:
  UpdateSender(const v1::WatchRequest& request, std::string pop, std::string state_id,
               const WatchStream& stream)
      : request_(request), pop_(std::move(pop)), state_id_(std::move(state_id)), stream_(stream) {}

  absl::Status Send(PlanFeed::Update& update) {
    const Plan& plan = *update.plan;
    PopId edge = kNoPop;
    if (!pop_.empty()) {
      ASSIGN_OR_RETURN(edge, plan.pops().Require(pop_));
    }
    const std::vector<OriginId> entries = EntriesOf(update);
    auto next = entries.begin();
    do {
      v1::WatchResponse chunk;
      for (size_t count = 0, site_bytes = 0;
           next != entries.end() && count < kEntriesPerChunk && site_bytes < kSiteBytesPerChunk;
           ++count, ++next) {
        if (next->named()) {
          site_bytes += AddSite(*next, plan, edge, chunk);
        } else {
          AddAddress(*next, plan, edge, chunk);
        }
      }
      chunk.set_plan_version(plan.version());
      chunk.set_state_id(state_id_);
      chunk.set_snapshot(!update.changed);
      chunk.set_complete(next == entries.end());
      if (chunk.complete() && request_.sites() && (NoteFleet(plan) || chunk.snapshot()))
        *chunk.mutable_fleet() = FleetToProto(plan, edge);
      RETURN_IF_ERROR(stream_.send(chunk));
    } while (next != entries.end());
    return absl::OkStatus();
  }

 private:
  // Remembers what the Fleet message of `plan` is made from, and returns whether that has changed.
  bool NoteFleet(const Plan& plan) {
    const uint64_t fingerprint = OverridesFingerprint(plan);
    const bool new_overrides = std::exchange(overrides_fingerprint_, fingerprint) != fingerprint;
    const auto last = std::exchange(deployment_, plan.overrides().deployment);
    return new_overrides || last == nullptr || (last != deployment_ && *last != *deployment_);
  }

  // Returns the entries to send. It empties `update.changed`, to save a copy.
  std::vector<OriginId> EntriesOf(PlanFeed::Update& update) const {
    std::vector<OriginId> entries;
    if (update.changed) {
      entries.swap(*update.changed);
    } else {
      entries = request_.skip_addresses() ? update.plan->overrides().origins.IdsIn({})
                                          : update.plan->Entries();
    }
    std::erase_if(entries, [this](const OriginId& entry) {
      return entry.named() ? !request_.sites() : request_.skip_addresses();
    });
    return entries;
  }

  static void AddAddress(const OriginId& entry, const Plan& plan, PopId edge,
                         v1::WatchResponse& chunk) {
    if (plan.Lists(entry)) {
      *chunk.add_origins() = EntryToProto(entry, plan, edge);
    } else {
      chunk.add_removed_ids(entry.ToString());
    }
  }

  // Adds a site or its removal to `chunk`, and returns the size added. The origin is looked up by
  // hostname alone, since the hostname may have passed to another zone.
  static size_t AddSite(const OriginId& entry, const Plan& plan, PopId edge,
                        v1::WatchResponse& chunk) {
    const NamedOrigin* origin = plan.overrides().origins.Find({.hostname = entry.hostname});
    const bool waits = origin != nullptr && !origin->unproven.empty();
    if (waits) chunk.set_awaits_witnesses(true);
    // A new site with nowhere to go yet would only cost every node one more reload.
    if (origin != nullptr &&
        !(waits && origin->ServersFor(plan.For(edge).contour_name()).empty())) {
      return (*chunk.add_sites() = SiteToProto(*origin, plan, edge)).ByteSizeLong();
    }
    chunk.add_removed_hostnames(entry.hostname);
    return entry.hostname.size();
  }

  const v1::WatchRequest& request_;
  const std::string pop_;
  const std::string state_id_;
  const WatchStream& stream_;
  // These two are as last sent.
  std::shared_ptr<const Deployment> deployment_;
  uint64_t overrides_fingerprint_ = 0;
};

}  // namespace

absl::Status Watch(const WatchParts& parts, const Caller& caller, const v1::WatchRequest& request,
                   const WatchStream& stream) {
  if (caller.role != Role::kPop && caller.role != Role::kOperator)
    return caller.Refuse("a PoP or of an operator");
  const PlanFeed& plan_feed = parts.plan_feed;
  const std::string state_id = parts.publisher.state_id();
  UpdateSender sender(request, request.pop().empty() ? caller.subject : request.pop(), state_id,
                      stream);

  const bool from_elsewhere = !request.state_id().empty() && request.state_id() != state_id;
  // The reader may come from a replica that is ahead of this one, and must not be sent an older
  // plan.
  if (parts.publisher.store().shared() && !from_elsewhere &&
      request.since_version() > plan_feed.current()->version()) {
    RETURN_IF_ERROR(parts.publisher.Sync());
  }
  for (uint64_t version = from_elsewhere ? 0 : request.since_version();;) {
    {  // This scope releases the plan before the wait.
      PlanFeed::Update update =
          plan_feed.Since(version, request.skip_addresses() ? PlanFeed::Scope::kNamedOrigins
                                                            : PlanFeed::Scope::kAll);
      if (version == 0) update.changed.reset();
      if (!update.changed) parts.metrics.CountSnapshot();
      RETURN_IF_ERROR(sender.Send(update));
      version = update.plan->version();
    }
    for (bool advanced = false; !advanced;) {
      advanced = plan_feed.WaitForOtherThan(version, kCheckInterval);
      RETURN_IF_ERROR(stream.check());
    }
  }
}

}  // namespace uptier::api
