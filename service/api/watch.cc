// The handler of Watch, from upstream.proto.

#include <memory>
#include <optional>
#include <set>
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

// A site with many purges is large, and clients commonly take 4 MB in a message. A site that is
// larger than this has a chunk to itself.
constexpr size_t kSiteBytesPerChunk = size_t{1} << 20;
constexpr absl::Duration kCheckInterval = absl::Milliseconds(250);

// Sends plan updates to one watcher, in chunks, with only the entries that it asked for.
class UpdateSender {
 public:
  UpdateSender(const v1::WatchRequest& request, std::string pop, std::string state_id,
               const WatchStream& stream)
      : request_(request), pop_(std::move(pop)), state_id_(std::move(state_id)), stream_(stream) {}

  // Sends `update` to a watcher that holds plan version `held`.
  absl::Status Send(PlanFeed::Update& update, uint64_t held) {
    const Plan& plan = *update.plan;
    PopId edge = kNoPop;
    if (!pop_.empty()) {
      ASSIGN_OR_RETURN(edge, plan.pops().Require(pop_));
    }
    const std::vector<OriginId> entries = EntriesOf(update);
    v1::WatchResponse chunk;
    size_t count = 0;
    size_t site_bytes = 0;
    const auto send_chunk = [&] {
      chunk.set_plan_version(plan.version());
      chunk.set_state_id(state_id_);
      chunk.set_snapshot(!update.changed);
      count = site_bytes = 0;
      return stream_.send(std::exchange(chunk, {}));
    };
    for (const OriginId& entry : entries) {
      v1::WatchResponse site;
      if (entry.named()) AddSite(entry.hostname, plan, edge, update.changed ? held : 0, site);
      const size_t bytes = entry.named() ? site.ByteSizeLong() : 0;
      if (count == kEntriesPerChunk || (count > 0 && site_bytes + bytes > kSiteBytesPerChunk))
        RETURN_IF_ERROR(send_chunk());
      entry.named() ? chunk.MergeFrom(site) : AddAddress(entry, plan, edge, chunk);
      ++count;
      site_bytes += bytes;
    }
    chunk.set_complete(true);
    if (request_.sites() && (NoteFleet(plan) || !update.changed))
      *chunk.mutable_fleet() = FleetToProto(plan, edge);
    return send_chunk();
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

  // Adds a site or its removal to `chunk`, for a watcher that holds plan version `held`, or 0 for
  // none. The origin is looked up by hostname alone, since that may have passed to another zone.
  void AddSite(const std::string& hostname, const Plan& plan, PopId edge, uint64_t held,
               v1::WatchResponse& chunk) {
    const NamedOrigin* origin = plan.overrides().origins.Find({.hostname = hostname});
    const bool waits = origin != nullptr && !origin->unproven.empty();
    if (waits) chunk.set_awaits_witnesses(true);
    if (withheld_.erase(hostname) > 0) held = 0;
    // A new site with nowhere to go yet would only cost every node one more reload.
    if (waits && origin->ServersFor(plan.For(edge).contour_name()).empty()) {
      withheld_.insert(hostname);
      origin = nullptr;
    }
    if (origin == nullptr) return chunk.add_removed_hostnames(hostname);
    *chunk.add_sites() = SiteToProto(*origin, plan, edge,
                                     request_.purge_logs() ? std::optional(held) : std::nullopt);
  }

  const v1::WatchRequest& request_;
  const std::string pop_;
  const std::string state_id_;
  const WatchStream& stream_;
  // The sites in the plan that the watcher was told to remove, and so holds no purges of.
  std::set<std::string> withheld_;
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
      RETURN_IF_ERROR(sender.Send(update, version));
      version = update.plan->version();
    }
    for (bool advanced = false; !advanced;) {
      advanced = plan_feed.WaitForOtherThan(version, kCheckInterval);
      RETURN_IF_ERROR(stream.check());
    }
  }
}

}  // namespace uptier::api
