#include "edge/table/stages.h"

#include "edge/table/ring.h"
#include "edge/table/sampling.h"
#include "edge/table/warm_up.h"

namespace uptier::table {
namespace {

constexpr size_t kMostUpperTiers = 2;
constexpr size_t kMostHubs = 2;

// Returns the first `most` of `names`, and of the node's own PoP after them if `with_own`, that
// have another node in use. A node that is not enrolled has none, since its peers would refuse it.
std::vector<Stage> InUse(const Request& request, const Snapshot& table, Role role,
                         string_view names, bool with_own, size_t most) {
  if (request.own_pop().empty()) return {};
  std::vector<Stage> in_use;
  std::vector<Stage> drained;
  const auto add = [&](string_view pop) {
    if (const string_view record = table.Find(PopRecord::Key(pop)); !record.empty())
      (Decode<PopRecord>(record).in_use != 0 ? in_use : drained)
          .push_back({role, std::string(pop)});
  };
  while (!names.empty()) add(TakeItem(names));
  if (with_own) add(request.own_pop());
  // A relayed site has no other way to its origin, so a drained PoP is its last resort.
  if (request.site().relayed != 0 && role != Role::kHub)
    in_use.insert(in_use.end(), drained.begin(), drained.end());
  in_use.resize(std::min(in_use.size(), most));
  return in_use;
}

std::vector<Stage> UpperTiers(const Request& request, const Snapshot& table,
                              Role role = Role::kUpperTier) {
  const SiteRecord& site = request.site();
  return InUse(request, table, role, site.via, site.upper_tier != 0, kMostUpperTiers);
}

std::vector<Stage> Hubs(const Request& request, const Snapshot& table) {
  const SiteRecord& site = request.site();
  return InUse(request, table, Role::kHub, site.hubs, site.is_hub != 0, kMostHubs);
}

void Append(std::vector<Stage> stages, std::vector<Stage>& list) {
  std::ranges::move(stages, std::back_inserter(list));
}

bool BelongsOnPeer(const Request& request, const Snapshot& table,
                   const std::vector<Stage>& stages) {
  if (stages.empty()) return false;
  const PopRecord pop = NodesOf(stages.front(), table);
  const size_t point = pop.ring.LowerBound({RingPosition(request.hostname(), request.target())});
  return pop.servers[pop.ring[point < pop.ring.size() ? point : 0].server].is_self == 0;
}

}  // namespace

Stages StagesOf(const Request& request, const Snapshot& table, string_view why_no_caches,
                bool has_stale_copy) {
  if (request.facts().cached_only) return {};
  const SiteRecord& site = request.site();
  const bool is_client = request.facts().source == UPTIER_CLIENT;
  const bool may_use_tiers = is_client || request.is_for_hub();
  const bool relayed = site.relayed != 0;
  const bool through_caches = why_no_caches.empty();

  Stages stages;
  if (may_use_tiers && !relayed)
    stages.skipped =
        through_caches && request.node().IsBypassed() ? "node_bypassed" : why_no_caches;
  if (may_use_tiers && stages.skipped.empty()) {
    if (is_client && through_caches) stages.list = Hubs(request, table);
    if (through_caches) Append(UpperTiers(request, table), stages.list);
    // An upper tier whose cache fails can still relay.
    if (relayed) Append(UpperTiers(request, table, Role::kRelay), stages.list);
    if (stages.list.empty() && site.upper_tier == 0 && !site.via.empty())
      stages.skipped = "unavailable";
  }
  if (relayed) return stages;
  if (is_client && stages.skipped.empty() && !has_stale_copy && TakesAsSample(request)) {
    stages.list.insert(stages.list.begin(), Stage());
    stages.skipped = kSampled;
    return stages;
  }
  if (through_caches && stages.skipped.empty() && !has_stale_copy &&
      request.facts().source != UPTIER_PEER_RELAY) {
    for (Stage& former : FormerHolders(request, table)) {
      if (StillPays(request, former, table)) stages.list.push_back(std::move(former));
    }
  }
  stages.list.emplace_back();
  return stages;
}

std::vector<Stage> PeerStagesOf(const Request& request, const Snapshot& table) {
  std::vector<Stage> stages = UpperTiers(request, table);
  Append(Hubs(request, table), stages);
  Append(FormerHolders(request, table), stages);
  return stages;
}

PopRecord NodesOf(const Stage& stage, const Snapshot& table) {
  if (stage.role != Role::kFormerNode)
    return Decode<PopRecord>(table.Find(PopRecord::Key(stage.pop)));
  const auto former = Decode<FormerRingRecord>(table.Find(FormerRingRecord::kKey));
  return {.servers = former.servers, .ring = former.ring};
}

// A hub's own miss does wait on an upper tier. In a cycle, that one finds itself waiting on a peer.
bool WouldAskPeer(const Request& request) {
  const std::shared_ptr<const Snapshot> table = request.node().table.Last();
  if (!request.is_for_hub()) return BelongsOnPeer(request, *table, UpperTiers(request, *table));
  return request.site().is_hub == 0 || BelongsOnPeer(request, *table, Hubs(request, *table));
}

}  // namespace uptier::table
