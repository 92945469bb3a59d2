#include "edge/agent/former_holders.h"

#include <algorithm>
#include <vector>

#include "edge/table/fields.h"
#include "edge/table/ring.h"

namespace uptier::edge {
namespace {

uint32_t WeightIn(std::span<const table::Server> servers, const table::Address& address) {
  const auto found = std::ranges::find(servers, address, &table::Server::address);
  return found == servers.end() ? 0 : found->weight;
}

// On a consistent ring, a node gains objects only if it gains points, or another loses some.
bool GainsObjects(const RingChange& change) {
  const auto self = std::ranges::find(change.after, 1, &table::Server::is_self);
  if (self == change.after.end()) return false;
  return self->weight > WeightIn(change.before, self->address) ||
         std::ranges::any_of(change.before, [&](const table::Server& other) {
           return other.is_self == 0 && WeightIn(change.after, other.address) < other.weight;
         });
}

}  // namespace

void NoteFormerPop(const table::SiteRecord& before, absl::Time now, table::SiteRecord& site) {
  if (site.upper_tier == 0 || !site.via.empty()) return;
  std::string_view asked = before.via;
  site.former = asked.empty() ? before.former : table::TakeItem(asked);
  site.former_until =
      before.via.empty() ? before.former_until : absl::ToUnixSeconds(now + kLongestWarmUp);
}

std::string NextFormerRing(std::string_view held, const RingChange& change, absl::Time now) {
  auto record = table::Decode<table::FormerRingRecord>(held);
  std::vector<table::Server> servers = record.servers.Unpacked();
  std::vector<table::RingPoint> ring;
  if (!change.before.empty() && GainsObjects(change)) {
    servers.assign(change.before.begin(), change.before.end());
    ring = table::MakeRing(servers);
    record = {.until = absl::ToUnixSeconds(now + kLongestWarmUp),
              .ring = table::Packed<table::RingPoint>::Of(ring)};
  }
  if (record.until <= absl::ToUnixSeconds(now)) return "";
  for (table::Server& server : servers)
    server.weight = std::ranges::count(change.reachable, server.address);
  record.servers = table::Packed<table::Server>::Of(servers);
  return Encode(record);
}

}  // namespace uptier::edge
